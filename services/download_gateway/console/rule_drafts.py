"""A rule set as the text in a form's fields, and the way back to YAML.

The fields are those of the rule set's models, and are named as its errors are: `prices.0.amount`.
"""

import csv
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

import yaml
from pydantic import BaseModel
from starlette.datastructures import FormData

from counterfoil_contracts.arr_ingest.rule_sets import MAX_RULES_BYTES, rules_text
from counterfoil_contracts.arr_ingest.rules import RuleSet, percentage
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.validation import invalid_field
from download_gateway.console.forms import rows_of

Table = Literal["channels", "prices", "zero"]
RowEdit = Literal["add", "remove", "up", "down"]
Fields = dict[str, str]

_MAX_FIELDS = 900  # Starlette reads at most 1,000, and the form must have room for more rows


def _types_of(model: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


_TOP = _types_of(RuleSet)
SETTINGS = {key: kind for key, kind in _TOP.items() if key not in get_args(Table)}
COLUMNS = {table: _types_of(get_args(_TOP[table])[0]) for table in get_args(Table)}


@dataclass(frozen=True)
class RuleDraft:
    settings: Fields
    tables: dict[str, list[Fields]]

    @classmethod
    def of(cls, rules: RuleSet) -> Self | None:
        """None if the form can't hold all of the rules, or would not give them back as they are."""
        content = content_of(rules)
        draft = cls(
            _shown(content, SETTINGS),
            {
                table: [_shown(row, columns) for row in content.get(table, ())]
                for table, columns in COLUMNS.items()
            },
        )
        if sum(len(row) for rows in draft.tables.values() for row in rows) > _MAX_FIELDS:
            return None
        try:
            return draft if RuleSet.model_validate(draft.content()) == rules else None
        except InvalidRequest:
            return None

    @classmethod
    def sent_in(cls, form: FormData) -> Self:
        return cls(
            {key: str(form.get(key, "")).strip() for key in SETTINGS},
            {table: list(rows_of(form, table).values()) for table in COLUMNS},
        )

    def edit(self, edit: RowEdit, table: Table, index: int) -> None:
        rows = self.tables[table]
        if edit == "add":
            rows.append({})
        elif index < len(rows):
            row = rows.pop(index)
            if edit != "remove":
                rows.insert(max(index - 1, 0) if edit == "up" else index + 1, row)

    def content(self) -> dict[str, Any]:
        content = _read(self.settings, SETTINGS, "")
        for table, rows in self.tables.items():
            content[table] = [_read_row(table, index, row) for index, row in enumerate(rows)]
        return content


def content_of(rules: RuleSet) -> dict[str, Any]:
    """The keys that differ from their defaults, with text for each value as a person writes it."""

    def written(key: str, value: Any) -> Any:
        if key in COLUMNS:
            return [{name: written(name, each) for name, each in row.items()} for row in value]
        if key == "commission":
            return percentage(Decimal(value))
        return "true" if value is True else value

    content = rules.model_dump(mode="json", exclude_defaults=True)
    content["default_channel"] = rules.default_channel
    return {key: written(key, value) for key, value in content.items()}


def read_percentage(field: str, typed: str) -> str:
    """In a field for a percentage, 18 is 18%."""
    found = re.fullmatch(r"([0-9]*\.?[0-9]+) *(%?)", unicodedata.normalize("NFKC", typed).strip())
    if not found or Decimal(found[1]) > 100:
        raise invalid_field(field, Text("give a percentage from 0 to 100, such as 18"))
    if 0 < Decimal(found[1]) < 1 and not found[2]:
        doubt = Text(
            "write {percent}, or {number}% if you mean less than one percent",
            percent=percentage(Decimal(found[1])),
            number=found[1],
        )
        raise invalid_field(field, doubt)
    return f"{found[1]}%"


class _Dumper(yaml.SafeDumper):
    """Rules are read with every value as a string, so `NO` and `760` need no quotes."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]


_flow_style = partial(yaml.dump, Dumper=_Dumper, default_flow_style=True)


def as_yaml(content: Mapping[str, Any]) -> str:
    """In the manual's layout, with a line for each rule."""

    def line(value: object) -> str:
        listed = _flow_style([value], allow_unicode=True, sort_keys=False, width=MAX_RULES_BYTES)
        return str(listed).strip()[1:-1]

    def entry(key: str, value: Any) -> str:
        if key in COLUMNS:
            return f"{key}:\n" + "".join(f"  - {line(row)}\n" for row in value)
        return f"{key}: {line(value)}\n"

    text = "".join(entry(key, content[key]) for key in _TOP if content.get(key))
    return rules_text(text.encode() or b"{}")


def _shown(content: Mapping[str, Any], keys: Mapping[str, Any]) -> Fields:
    """A browser drops the line breaks in a field, and `rows_of` the spaces around it."""
    return {key: re.sub("[\r\n]", "", _as_text(content.get(key, ""))).strip() for key in keys}


def _as_text(value: str | list[str]) -> str:
    return value if isinstance(value, str) else ", ".join(map(_quoted, value))


def _quoted(item: str) -> str:
    return '"{}"'.format(item.replace('"', '""')) if re.search('[,"]', item) else item


def _read_row(table: str, index: int, row: Fields) -> dict[str, Any]:
    """An empty row is refused, since as a rule it would match every room."""
    place = f"{table}.{index}."
    if content := _read(row, COLUMNS[table], place):
        return content
    raise invalid_field(place + next(iter(COLUMNS[table])), Text("fill in this row, or remove it"))


def _read(fields: Fields, types: Mapping[str, Any], place: str) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, kind in types.items():
        if not (typed := fields.get(key)):
            continue
        if len(typed) > MAX_RULES_BYTES:
            cause = Text("use at most {count:number} characters", count=MAX_RULES_BYTES)
            raise invalid_field(place + key, cause)
        if get_origin(kind) is tuple:
            [items] = csv.reader([re.sub("[，、\r\n]", ",", typed)], skipinitialspace=True)
            content[key] = [item.strip() for item in items if item.strip()]
        elif key == "commission":
            content[key] = read_percentage(place + key, typed)
        else:
            content[key] = unicodedata.normalize("NFKC", typed) if key == "amount" else typed
    return {key: value for key, value in content.items() if value}
