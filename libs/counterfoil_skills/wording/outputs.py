"""Describes a tool's output: records as rows, one record as labels and values."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TypeGuard

from pydantic import JsonValue, TypeAdapter

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.i18n.text import MARKER
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_skills.wording.shapes import Shape

MAX_ROWS = 50
MAX_COLUMNS = 12
MAX_CELL_CHARACTERS = 200
MAX_TABLE_CHARACTERS = 6000
_LISTED_IN_A_CELL = 10
_NOTHING = "–"

_TEXT = TypeAdapter(Text)


def describe_output(label: Text, output: JsonValue, shape: Shape, *, wrote: bool) -> Text:
    """Whatever is left out is stated."""
    heading = Text("Done: {action}", action=label) if wrote else label
    if _is_empty(output):
        return heading if wrote else _labelled(label, Text("nothing found"))
    if _is_record(output):
        return Text.lines([heading, *_record(output, shape)])
    if isinstance(output, list):
        return Text.lines([heading, *_list(output, shape.item())])
    value = _cell(output, shape, MAX_TABLE_CHARACTERS)
    return Text.lines([heading, value]) if wrote or "\n" in value else _labelled(label, value)


def _record(record: Json, shape: Shape) -> Iterator[Text]:
    """A field that lists records gets a table of its own, after the other fields."""
    lists = {name: value for name, value in record.items() if _are_records(value)}
    others = [name for name, value in record.items() if name not in lists and value is not None]
    if others:
        rows = [(_label(n, shape), _cell(record[n], shape.field(n))) for n in others[:MAX_ROWS]]
        yield from _table([Text("Field"), Text("Value")], rows, len(others))
    for name, records in lists.items():
        yield Text("{label}:", label=_label(name, shape))
        yield from _records(records, shape.field(name).item())


def _list(items: list[JsonValue], shape: Shape) -> Iterator[Text]:
    if _are_records(items):
        yield from _records(items, shape)
    else:
        yield Text("{items:bullets}", items=[_cell(item, shape) for item in items[:MAX_ROWS]])
        yield from _rows_left_out(MAX_ROWS, len(items))


def _records(records: Sequence[Json], shape: Shape) -> Iterator[Text]:
    first = records[:MAX_ROWS]
    names = [*dict.fromkeys(name for record in first for name in record)]
    names = [name for name in names if any(r.get(name) is not None for r in first)] or names
    shown, hidden = names[:MAX_COLUMNS], names[MAX_COLUMNS:]
    rows = [[_cell(record.get(name), shape.field(name)) for name in shown] for record in first]
    yield from _table([_label(name, shape) for name in shown], rows, len(records))
    if hidden:
        labels = [_label(name, shape) for name in hidden]
        yield Text("Columns left out: {labels}", labels=_some_of(labels, len(labels)))


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]], total: int) -> Iterator[Text]:
    shown = len(rows)
    while len(table := Text.table(columns, rows[:shown])) > MAX_TABLE_CHARACTERS and shown > 1:
        shown = max(1, shown * MAX_TABLE_CHARACTERS // len(table))
    yield table
    yield from _rows_left_out(shown, total)


def _rows_left_out(shown: int, total: int) -> Iterator[Text]:
    if shown < total:
        yield Text("These are the first {shown} of {total:number}.", shown=shown, total=total)


def _cell(value: JsonValue, shape: Shape, limit: int = MAX_CELL_CHARACTERS) -> str:
    if len(whole := _in_words(value, shape)) <= limit:
        return whole
    beginning = _TEXT.validate_python(whole).shortened(limit)
    return Text("{beginning}… (cut short)", beginning=beginning)


def _in_words(value: JsonValue, shape: Shape) -> str:
    if _is_empty(value):
        return _NOTHING
    match value:
        case bool():
            return Text("Yes") if value else Text("No")
        case str() if shape.format == "date-time":
            with suppress(ValueError):
                return f"{datetime.fromisoformat(value):%Y-%m-%d %H:%M %Z}".rstrip()
        case list():
            items = [_in_words(item, shape.item()) for item in value[:_LISTED_IN_A_CELL]]
            return _some_of(items, len(value))
        case dict():
            with suppress(ValueError):  # unless it only resembles a text
                return _TEXT.validate_python(value)
            pairs = [
                _labelled(_label(name, shape), _in_words(item, shape.field(name)))
                for name, item in value.items()
                if item is not None
            ]
            return Text("{pairs}", pairs=pairs)
    return str(value)


def _some_of(items: Sequence[str], total: int) -> Text:
    listed = Text.clauses(items[:_LISTED_IN_A_CELL])
    if total <= _LISTED_IN_A_CELL:
        return listed
    return Text("{items} and {count:number} more", items=listed, count=total - _LISTED_IN_A_CELL)


def _label(name: str, shape: Shape) -> str:
    return shape.label_of(name) or _cell(name, shape)


def _labelled(label: str, value: str) -> Text:
    return Text("{label}: {value}", label=label, value=value)


def _is_empty(value: JsonValue) -> bool:
    if isinstance(value, dict):
        return all(item is None for item in value.values())
    return value in (None, "", [])


def _is_record(value: JsonValue) -> TypeGuard[Json]:
    return isinstance(value, dict) and bool(value) and MARKER not in value


def _are_records(value: JsonValue) -> TypeGuard[list[Json]]:
    return isinstance(value, list) and bool(value) and all(map(_is_record, value))
