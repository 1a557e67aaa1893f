"""Every message in the code and the templates can be extracted, and has its Chinese."""

import ast

import pytest
from jinja2 import Environment, nodes

from counterfoil_contracts.i18n.text import PLACEHOLDER
from tests.tools import translations

SOURCES = translations.sources()
FILES = [path for paths in SOURCES.values() for path in paths]
LITERAL_ARGUMENTS = {"Text": 1, "Text.plural": 2, "Text.with_context": 2}
TEMPLATE_LITERAL_ARGUMENTS = {"_": 1, "ngettext": 2, "pgettext": 2}
LABELS = translations.ROOT / "libs/counterfoil_skills/labels.py"  # its ids are tools' own words
ALREADY_IN_BOTH_LANGUAGES = ("{en}", "{zh}")

each_catalogue = pytest.mark.parametrize(
    "catalogue", SOURCES, ids=lambda path: path.parent.parent.name
)


def forms(message):
    return [message] if isinstance(message, str) else list(message)


def key(entry):
    return entry.context, forms(entry.id)[0]


def translated(catalogue):
    entries = translations.read(catalogue)
    return [entry for entry in entries if entry.id and forms(entry.string)[0] and not entry.fuzzy]


def placeholders(message):
    return {match[0] for match in PLACEHOLDER.finditer(message)}


def mentioning(paths, *words):
    """Parsing only these files keeps the tests quick."""
    return [path for path in paths if any(word in path.read_text() for word in words)]


@each_catalogue
def test_every_message_has_chinese(catalogue):
    known = {key(e) for path in {catalogue, translations.OWN_CATALOGUE} for e in translated(path)}
    messages = translations.extract(mentioning(SOURCES[catalogue], "Text", "{{"))

    assert [(m.locations[0], m.id) for m in messages if m.id and key(m) not in known] == []


@each_catalogue
def test_a_translation_has_the_placeholders_of_its_original(catalogue):
    pairs = {(forms(entry.id)[-1], forms(entry.string)[0]) for entry in translated(catalogue)}
    differing = {pair for pair in pairs if placeholders(pair[0]) != placeholders(pair[1])}

    assert differing - {ALREADY_IN_BOTH_LANGUAGES} == set()


def test_every_message_id_in_the_code_is_a_literal():
    modules = mentioning((path for path in FILES if path.suffix == ".py"), "i18n", "Text(")
    computed = [
        f"{path}:{call.lineno}"
        for path in modules
        if path != LABELS
        for call in ast.walk(ast.parse(path.read_text()))
        if isinstance(call, ast.Call)
        for argument in call.args[: LITERAL_ARGUMENTS.get(ast.unparse(call.func), 0)]
        if not isinstance(argument, ast.Constant)
    ]

    assert computed == []


def test_every_message_id_in_a_template_is_a_literal():
    computed = [
        f"{path}:{call.lineno}"
        for path in FILES
        if path.suffix == ".html"
        for call in Environment().parse(path.read_text()).find_all(nodes.Call)
        if isinstance(call.node, nodes.Name)
        for argument in call.args[: TEMPLATE_LITERAL_ARGUMENTS.get(call.node.name, 0)]
        if not isinstance(argument, nodes.Const)
    ]

    assert computed == []
