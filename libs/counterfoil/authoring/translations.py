"""Brings a gettext catalogue up to date with the messages in code, templates and tools."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
from pathlib import Path
from typing import Any

from babel.messages import Catalog, Message
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from counterfoil_contracts.i18n.catalogue import read_translations
from counterfoil_contracts.i18n.text import PLACEHOLDER
from counterfoil_skills import Skill, Tool
from counterfoil_skills.labels import field_label, first_sentence

_WITH_CONTEXT = ((1, "c"), 2)
EXTRACTORS: dict[str, tuple[str, Any]] = {
    ".py": ("python", {"Text": (1,), "plural": (1, 2), "with_context": _WITH_CONTEXT}),
    ".html": (
        "jinja2.ext:babel_extract",
        {"_": (1,), "ngettext": (1, 2), "pgettext": _WITH_CONTEXT},
    ),
}


def update_skill(skill: Skill, folder: Path) -> list[str]:
    """Updates `locale/zh.po` in the skill's folder, and says what is still wrong with it."""
    files = [path for path in sorted(folder.rglob("*")) if path.suffix in EXTRACTORS]
    ours = read_translations("counterfoil_contracts.i18n", "zh")  # these win over a skill's
    messages = extract(files, labels_of_skill(skill))
    for message in [m for m in messages if (m.context, _forms(m.id)[0]) in ours]:
        messages.delete(_forms(message.id)[0], message.context)
    catalogue = update(folder / "locale/zh.po", messages)
    return [fault for message in catalogue if message.id and (fault := _fault_of(message))]


def labels_of_skill(skill: Skill) -> Iterator[str]:
    """Without a chat of its own, its tools' forms show each argument's description as a hint."""
    yield first_sentence(skill.description)
    yield from labels_of_tools(skill.tools)
    for tool in () if skill.chat else skill.tools:
        described = (field.get("description") for _, field in _fields(tool.input_schema()))
        yield from map(first_sentence, filter(None, described))


def labels_of_tools(tools: Iterable[Tool[Any, Any]]) -> Iterator[str]:
    """A tool that words its own output shows none of that output's labels."""
    for tool in tools:
        yield tool.label
        yield from starmap(field_label, _fields(tool.input_schema()))
        if not tool.reply:
            yield from starmap(field_label, _fields(tool.output_schema()))


def _fields(schema: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for model in (schema, *schema.get("$defs", {}).values()):
        yield from model.get("properties", {}).items()


def extract(files: Iterable[Path], labels: Iterable[str] = ()) -> Catalog:
    messages = Catalog()
    for file in files:
        method, keywords = EXTRACTORS[file.suffix]
        found = extract_from_file(method, file, keywords, options={"silent": "false"})
        for line, message_id, _, context in found:
            messages.add(message_id, "", locations=[(str(file), line)], context=context)
    for label in filter(None, labels):
        messages.add(str(label), "", locations=[("a label", 0)])
    return messages


def update(path: Path, messages: Catalog) -> Catalog:
    """A message that has gone stays as an obsolete entry, since a ledger may still hold it."""
    catalogue = read(path)
    catalogue.update(messages, no_fuzzy_matching=True, update_creation_date=False)
    catalogue.obsolete = {k: m for k, m in catalogue.obsolete.items() if _forms(m.string)[0]}
    write(path, catalogue)
    return catalogue


def read(path: Path) -> Catalog:
    if not path.exists():
        return Catalog(locale="zh", project="Counterfoil", header_comment="", fuzzy=False)
    with path.open("rb") as file:
        return read_po(file)


def write(path: Path, catalogue: Catalog) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, sort_output=True)


def _fault_of(message: Message) -> str | None:
    english, chinese = _forms(message.id)[-1], _forms(message.string)[0]
    if not chinese or message.fuzzy:
        return f"Not translated: {english}"
    if set(PLACEHOLDER.findall(english)) != set(PLACEHOLDER.findall(chinese)):
        return f"Translated with other placeholders: {english}"
    return None


def _forms(message: str | Iterable[str] | None) -> list[str]:
    """The singular, and the plural if it has one."""
    return [message or ""] if message is None or isinstance(message, str) else list(message)
