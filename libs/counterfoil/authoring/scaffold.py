"""Writes a new skill's package from the files in `template/`."""

import keyword
from importlib.util import find_spec
from pathlib import Path
from string import Template

from counterfoil.authoring.project import AuthoringError
from counterfoil_contracts.actors import is_built_in, role_name
from counterfoil_contracts.supervisor_router.lobs import OUTCOMES
from counterfoil_skills.loading import installed_skills

_TEMPLATES = Path(__file__).parent / "template"
_FILES = {
    "pyproject.toml": "pyproject.toml.txt",
    "$name/__init__.py": None,
    "$name/skill.py": "skill.py.txt",
    "$name/locale/zh.po": "zh.po.txt",
    "tests/test_skill.py": "test_skill.py.txt",
}


def write_package(name: str, parent: Path) -> list[Path]:
    """The name is that of the folder, the package, the skill and its first role."""
    if (project := parent / name).exists():
        raise AuthoringError(f"{project} exists. Choose another name, or another folder.")
    _check_name(name)
    written = []
    for path, template in _FILES.items():
        file = project / Template(path).substitute(name=name)
        text = (_TEMPLATES / template).read_text("utf-8") if template else ""
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(Template(text).substitute(name=name), "utf-8")
        written.append(file)
    return written


def _check_name(name: str) -> None:
    try:
        role_name(name)
    except ValueError as error:
        raise AuthoringError(f"A skill can't be named {name!r}: {error}.") from None
    if name.endswith("_"):
        raise AuthoringError("A package's name can't end with _.")
    if keyword.iskeyword(name) or name == "tests" or find_spec(name):
        raise AuthoringError(f"Python already uses the name {name}. Choose another.")
    if is_built_in(name) or name in (*OUTCOMES, *installed_skills()):
        raise AuthoringError(f"Counterfoil already uses the name {name}. Choose another.")
