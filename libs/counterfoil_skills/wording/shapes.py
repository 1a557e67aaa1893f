"""Follows a JSON Schema alongside a value, to find the labels of its fields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from counterfoil_contracts.i18n import Text
from counterfoil_skills.labels import field_label

_MOST_OPTIONS = 100


@dataclass(frozen=True)
class Shape:
    """What a schema says of one value. An outside server's schema may say nothing, or nonsense."""

    schema: Mapping[str, Any]
    definitions: Mapping[str, Any]

    @classmethod
    def of(cls, schema: Mapping[str, Any]) -> Self:
        return cls(schema, _mapping(schema.get("$defs")))

    def field(self, name: str) -> "Shape":
        declared = self._declared(name)
        return self._inner(self._keyword("additionalProperties") if declared is None else declared)

    def item(self) -> "Shape":
        return self._inner(self._keyword("items"))

    def label_of(self, name: str) -> Text | None:
        """None for a key that the schema doesn't name: that is data, such as a supplier's name."""
        declared = self._declared(name)
        return None if declared is None else field_label(name, _mapping(declared))

    @property
    def format(self) -> object:
        return self._keyword("format")

    def _declared(self, name: str) -> object:
        fields = (_mapping(option.get("properties")) for option in self._options())
        return next((each[name] for each in fields if name in each), None)

    def _keyword(self, name: str) -> object:
        return next((option[name] for option in self._options() if name in option), None)

    def _inner(self, schema: object) -> "Shape":
        return Shape(_mapping(schema), self.definitions)

    def _options(self) -> Iterator[Mapping[str, Any]]:
        """The schema, what it refers to, and the members of its union. It may refer to itself."""
        waiting, seen = [self.schema], set[int]()
        while waiting and len(seen) < _MOST_OPTIONS:
            if id(schema := waiting.pop()) not in seen:
                seen.add(id(schema))
                yield schema
                union = schema.get("anyOf") or schema.get("oneOf")
                referred = self.definitions.get(str(schema.get("$ref")).rpartition("/")[2])
                inner = (referred, *(union if isinstance(union, list) else ()))
                waiting += (each for each in reversed(inner) if isinstance(each, dict))


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}
