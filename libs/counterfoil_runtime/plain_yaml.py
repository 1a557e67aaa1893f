"""YAML in which every value is text, so that "no" and "007" stay strings."""

from collections.abc import Hashable
from typing import Any

import yaml
from yaml.constructor import ConstructorError

from counterfoil_contracts.i18n import Text


class _StringLoader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """A key with nothing after it counts as left out. Keys that differ in case are the same."""
        mapping, seen = super().construct_mapping(node, deep), set()
        for key, value in node.value:
            if node.flow_style and value.start_mark.index == value.end_mark.index:
                problem = Text(
                    "'{key}' has no value; in braces, a comma ends an entry", key=key.value
                )
                raise ConstructorError(None, None, problem, key.start_mark)
            if key.value.casefold() in seen:
                problem = Text("{key} stands here twice", key=key.value)
                raise ConstructorError(None, None, problem, key.start_mark)
            seen.add(key.value.casefold())
        return {key: value for key, value in mapping.items() if value not in ("", "null", "~")}


def load(text: str | bytes) -> object:
    return yaml.load(text, _StringLoader)
