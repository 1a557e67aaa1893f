"""Puts the processor and a property's rules inside the exported skill, so that it stands alone."""

import ast
import shutil
import sys
from collections.abc import Iterable, Iterator
from importlib.metadata import packages_distributions, version
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

_COMMAND = "arr_ingest.processor.command"
_OWN_PACKAGES = ("arr_ingest", "counterfoil")
_CATALOGUE = "i18n/locale/zh.po"


def bundle(skill: Path, property: str | None, rules: str | None) -> None:
    """Replaces whatever an earlier export left, which may be of another release or property."""
    library, assets = skill / "scripts/lib", skill / "assets"
    for folder in filter(Path.exists, (library, assets)):
        shutil.rmtree(folder)
    nodes, libraries = _copy_modules(library)
    _copy_translations(library, {node.value for node in nodes if isinstance(node, ast.Constant)})
    pins = "".join(f"{name}=={version(name)}\n" for name in _distributions(libraries))
    (skill / "requirements.txt").write_text(pins)
    if property and rules:
        assets.mkdir()
        (assets / "property.txt").write_bytes(property.encode())
        (assets / "rules.yaml").write_bytes(rules.encode())


def _copy_modules(library: Path) -> tuple[list[ast.AST], set[str]]:
    """Follows the command's imports. Returns the copied code, and the other packages it names."""
    nodes: list[ast.AST] = []
    names = [_COMMAND]
    for name in names:
        if not name.startswith(_OWN_PACKAGES) or not (source := _source_of(name)):
            continue
        package = name.rpartition(".")[0]
        folder = library.joinpath(*(name if source.stem == "__init__" else package).split("."))
        folder.mkdir(parents=True, exist_ok=True)
        for file in (source, *source.parent.glob("*.yaml")):
            shutil.copyfile(file, folder / file.name)
        nodes += (code := list(ast.walk(ast.parse(source.read_bytes()))))
        names += {package, *_imported_by(code)} - {"", *names}
    packages = {name.partition(".")[0] for name in names if not name.startswith(_OWN_PACKAGES)}
    return nodes, packages - sys.stdlib_module_names


def _source_of(name: str) -> Path | None:
    """None if the name is a module's member, and not a module."""
    try:
        spec = find_spec(name)
    except ModuleNotFoundError:
        return None
    return Path(spec.origin) if spec and spec.origin else None


def _imported_by(code: Iterable[ast.AST]) -> Iterator[str]:
    for node in code:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield str(node.module)
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _distributions(packages: Iterable[str]) -> list[str]:
    providers = packages_distributions()
    return sorted({name.lower() for package in packages for name in providers[package]})


def _copy_translations(library: Path, constants: set[object]) -> None:
    """The workbooks are in both languages. Most of the catalogue is of other parts."""
    with (files("counterfoil_contracts") / _CATALOGUE).open("rb") as file:
        messages = read_po(file)
    kept = Catalog(locale="zh", header_comment="", fuzzy=False)
    for message in messages:
        english = message.id[0] if message.pluralizable else message.id
        if english and english in constants:
            kept[message.id] = message
    target = library / "counterfoil_contracts" / _CATALOGUE
    target.parent.mkdir()
    with target.open("wb") as file:
        write_po(file, kept, width=0)
