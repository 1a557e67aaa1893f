"""A message with its parameters, for a reader whose language is not known yet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, ClassVar, NotRequired, Self, cast

from pydantic import ConfigDict, JsonValue, TypeAdapter, ValidationError, with_config
from pydantic_core import SchemaSerializer, core_schema, to_json, to_jsonable_python
from typing_extensions import TypedDict

from counterfoil_contracts.i18n.catalogue import LANGUAGES, Language, translate
from counterfoil_contracts.i18n.formatting import ListStyle, format_date, format_list, format_number
from counterfoil_contracts.i18n.tables import Table, pipe_table

MARKER = "$msgid"
"""The key that tells a `Text` from any other JSON object."""

PLACEHOLDER = re.compile(r"\{(\w+)(?::(number|date|and|or|sentences|clauses|lines|bullets))?\}")

_Json = with_config(ConfigDict(defer_build=True))(
    TypedDict(  # type: ignore[operator]
        "_Json",
        {
            "$msgid": str,
            "plural": NotRequired[str],
            "context": NotRequired[str],
            "params": NotRequired[dict[str, JsonValue]],
        },
    )
)
_JSON: TypeAdapter[dict[str, Any]] = TypeAdapter(_Json)


class Text(str):
    """`Text("You have no key {key_id}.", key_id=id)`. The first argument is a gettext id.

    As a string it is the English wording. In JSON, and so on the bus and in a ledger, it is the id
    and the parameters, until `render` or `render_all` words it. A plain string is read as itself.

    A parameter may be another `Text`, or a list. A placeholder may name a format:
    `{total:number}`, `{day:date}`, or for a list `and`, `or`, `sentences`, `clauses`, `lines` or
    `bullets`.
    """

    __pydantic_serializer__: ClassVar[SchemaSerializer]
    _json: dict[str, Any] | str

    def __new__(cls, message_id: str, /, **params: object) -> Self:
        return cls._of({MARKER: message_id}, params)

    @classmethod
    def plural(cls, one: str, other: str, /, *, count: int, **params: object) -> Self:
        return cls._of({MARKER: one, "plural": other}, params | {"count": count})

    @classmethod
    def with_context(cls, context: str, message_id: str, /, **params: object) -> Self:
        """For English that has several translations, such as "Open", the verb and the status."""
        return cls._of({MARKER: message_id, "context": context}, params)

    @classmethod
    def verbatim(cls, words: str) -> Self:
        """Words that no reader gets translated: a user's, or another system's."""
        return cls._from_json(str(words))

    @classmethod
    def sentences(cls, texts: Iterable[str]) -> Self:
        """One paragraph. Empty texts are left out, here and in `clauses` and `lines`."""
        return cls._joined(texts, "sentences")

    @classmethod
    def clauses(cls, texts: Iterable[str]) -> Self:
        """With semicolons between them."""
        return cls._joined(texts, "clauses")

    @classmethod
    def lines(cls, texts: Iterable[str]) -> Self:
        return cls._joined(texts, "lines")

    @classmethod
    def table(
        cls, columns: Sequence[str], rows: Iterable[Sequence[str]], *, plain: str | None = None
    ) -> Self:
        """Give it lines of its own. Where only text can be shown, it is `plain`, or Markdown."""
        if not _is_grid(grid := [[*row] for row in (columns, *rows)]):
            raise ValueError("each row of a table needs one cell for each column")
        return cls._of({MARKER: "{table}"}, {"table": {"$table": grid, "plain": plain}})

    @classmethod
    def _joined(cls, texts: Iterable[str], style: ListStyle) -> Self:
        return cls._of({MARKER: f"{{texts:{style}}}"}, {"texts": [text for text in texts if text]})

    @classmethod
    def _of(cls, message: dict[str, Any], params: dict[str, object]) -> Self:
        encoded = {"params": to_jsonable_python(params)} if params else {}
        return cls._from_json(message | encoded)

    @classmethod
    def _from_json(cls, json: dict[str, Any] | str) -> Self:
        text = str.__new__(cls, _render(json, "en"))
        text._json = json
        return text

    def render(self, language: Language) -> str:
        return str(self) if language == "en" else _render(self._json, language)

    def tables(self, language: Language) -> Iterator[Table]:
        """The tables in it, each with its place in `render(language)`."""
        whole, end = self.render(language), 0
        for table in _tables_in(self._json):
            plain = _format(table, None, language)
            if (start := whole.find(plain, end)) >= 0:
                columns, *rows = _grid(table["$table"], language)
                end = start + len(plain)
                yield Table(start=start, end=end, columns=columns, rows=tuple(rows))

    def shortened(self, characters: int) -> "Text":
        """A long text becomes the beginning of its wording in each language."""
        if isinstance(self._json, str):
            return Text.verbatim(self[:characters])
        if len(to_json(self)) <= characters:
            return self
        return Text("{en}", **{code: self.render(code)[:characters] for code in LANGUAGES})

    def __reduce__(self) -> tuple[Any, ...]:
        return Text._from_json, (self._json,)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        return _SCHEMA

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> dict[str, str]:
        return {"type": "string"}


def render_all(value: Any, language: Language) -> Any:
    """A JSON value with each `Text` in it worded."""
    match value:
        case Text():
            return value.render(language)
        case {"$msgid": _}:
            try:
                return _validate(value).render(language)
            except ValueError:  # a caller's own JSON, which only resembles a text
                return value
        case dict():
            return {key: render_all(item, language) for key, item in value.items()}
        case list() | tuple():
            return [render_all(item, language) for item in value]
    return value


def _render(json: dict[str, Any] | str, language: Language) -> str:
    if isinstance(json, str):
        return json
    params = json.get("params", {})
    english = json[MARKER] if params.get("count") == 1 else json.get("plural", json[MARKER])

    def fill(placeholder: re.Match[str]) -> str:
        name, style = placeholder.groups()
        return _format(params[name], style, language) if name in params else placeholder[0]

    return PLACEHOLDER.sub(fill, translate(language, json[MARKER], json.get("context")) or english)


def _format(value: JsonValue, style: Any, language: Language) -> str:
    match value, style:
        case None, _:
            return "–"
        case list(items), _ if style not in ("number", "date"):
            return format_list([_format(item, None, language) for item in items], language, style)
        case {"$msgid": _}, _:
            return _render(cast("dict[str, Any]", value), language)
        case {"$table": grid, "plain": plain}, _ if _is_grid(grid):
            if plain is not None:
                return _format(plain, None, language)
            columns, *rows = _grid(grid, language)
            return pipe_table(columns, rows)
        case _, "number":
            return format_number(Decimal(str(value)), language)
        case _, "date":
            return format_date(date.fromisoformat(str(value)), language)
    return str(value)


def _is_grid(rows: object) -> bool:
    """A caller's own JSON may only resemble a table."""
    if not (isinstance(rows, list) and rows):
        return False
    return all(isinstance(row, list) and row and len(row) == len(rows[0]) for row in rows)


def _grid(rows: Any, language: Language) -> list[tuple[str, ...]]:
    return [tuple(_format(cell, None, language) for cell in row) for row in rows]


def _tables_in(json: object) -> Iterator[dict[str, Any]]:
    match json:
        case {"$table": grid, "plain": _} if _is_grid(grid):
            yield cast("dict[str, Any]", json)
        case dict() | list():
            for item in json.values() if isinstance(json, dict) else json:
                yield from _tables_in(item)


def _validate(value: object) -> Text:
    if isinstance(value, str):
        return value if isinstance(value, Text) else Text.verbatim(value)
    try:
        return Text._from_json(_JSON.validate_python(value))
    except (ValidationError, ArithmeticError, TypeError, AttributeError):
        raise ValueError("expected a string") from None


def _serialize(text: str, info: core_schema.SerializationInfo) -> object:
    """A client gets only verbatim texts, and dumps them as plain strings in either mode."""
    if isinstance(text, Text) and (info.mode_is_json() or isinstance(text._json, str)):
        return text._json
    return text


_SCHEMA = core_schema.no_info_plain_validator_function(
    _validate,
    serialization=core_schema.plain_serializer_function_ser_schema(_serialize, info_arg=True),
)
Text.__pydantic_serializer__ = SchemaSerializer(_SCHEMA)  # for one that stands outside any model
