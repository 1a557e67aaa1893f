"""Brings each gettext catalogue up to date with the messages in the code and the templates."""

import ast
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from counterfoil_skills.labels import first_sentence

ROOT = Path(__file__).parents[2]
SKILLS = ROOT / "services/skills"
OWN_CATALOGUE = ROOT / "contracts/counterfoil_contracts/i18n/locale/zh.po"

_WITH_CONTEXT = ((1, "c"), 2)
_EXTRACTORS = {
    ".py": ("python", {"Text": (1,), "plural": (1, 2), "with_context": _WITH_CONTEXT}),
    ".html": (
        "jinja2.ext:babel_extract",
        {"_": (1,), "ngettext": (1, 2), "pgettext": _WITH_CONTEXT},
    ),
}


def sources():
    """The files whose messages each catalogue translates. A skill has a catalogue of its own."""
    by_catalogue = {}
    for folder in ("contracts", "libs", "services"):
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix in _EXTRACTORS:
                by_catalogue.setdefault(_catalogue_of(path), []).append(path)
    return by_catalogue


def _catalogue_of(path):
    if SKILLS in path.parent.parents:
        return SKILLS / path.relative_to(SKILLS).parts[0] / "locale/zh.po"
    return OWN_CATALOGUE


def extract(paths):
    template = Catalog()
    for path in paths:
        method, keywords = _EXTRACTORS[path.suffix]
        found = extract_from_file(method, path, keywords, options={"silent": "false"})
        for line, message_id, _, context in (*found, *_tool_labels(path)):
            template.add(
                message_id, locations=[(str(path.relative_to(ROOT)), line)], context=context
            )
    return template


def _tool_labels(path):
    """In the form of Babel's finds. A tool's label is the first sentence of its docstring."""
    if path.suffix != ".py" or "tool(" not in (source := path.read_text()):
        return
    for node in ast.walk(ast.parse(source)):
        calls = (each for each in getattr(node, "decorator_list", ()) if isinstance(each, ast.Call))
        is_tool = any(ast.unparse(call.func).split(".")[-1] == "tool" for call in calls)
        if is_tool and (docstring := ast.get_docstring(node)):
            yield node.lineno, str(first_sentence(" ".join(docstring.split()))), [], None


def read(path):
    if not path.exists():
        return Catalog(locale="zh", project="Counterfoil", header_comment="", fuzzy=False)
    with path.open("rb") as file:
        return read_po(file)


def write(path, catalogue):
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, sort_output=True)


if __name__ == "__main__":
    for path, files in sources().items():
        catalogue = read(path)
        catalogue.update(extract(files), no_fuzzy_matching=True, update_creation_date=False)
        write(path, catalogue)
