"""Loads YAML with every value as a string, such as "no" or "007", and explains its errors."""

import re
from collections.abc import Hashable
from typing import Any

import yaml
from yaml.constructor import ConstructorError

from counterfoil_contracts.i18n import Text

_CAUSES = {
    r"character '\\t'": Text("indent with spaces, not with tabs"),
    r"alias": Text('put a value that begins with * in quotes, as in "*BB"'),
    r"anchor|tag|directive|cannot start any token": Text(
        "put a value that begins with a special character in quotes"
    ),
    r"escape": Text("in double quotes, write a backslash twice"),
    r"quoted scalar": Text("a quotation mark is not closed"),
    r"flow sequence": Text("a list in [ ] lacks a comma or its closing bracket"),
    r"flow mapping": Text("an entry in braces lacks a comma or its closing brace"),
    r"flow node": Text("a value or a closing bracket is missing"),
    r"simple key": Text("a key needs a colon and a space after it"),
    r"mapping values": Text("check the indentation, and put a value with a colon in quotes"),
    r"single document": Text("the file may hold only one document, so remove the ---"),
    r"unhashable": Text("a key must be plain text"),
    r"block|not allowed here|document start": Text("check the indentation"),
}
"""The first pattern that is found in PyYAML's description of an error gives its cause."""

_LOOK_ALIKES = {
    "\N{NO-BREAK SPACE}": Text("a no-break space"),
    "\N{IDEOGRAPHIC SPACE}": Text("an ideographic space"),
    "\N{FULLWIDTH COLON}": Text("a fullwidth colon"),
}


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


def explain(error: yaml.YAMLError) -> Text:
    """Whole sentences with the line, the column and the cause, and none of PyYAML's words."""
    if not isinstance(error, yaml.MarkedYAMLError) or not (mark := error.problem_mark):
        return Text("This is not YAML. Save it as plain UTF-8 text, without control characters.")
    description = f"{error.context} {error.problem}"
    # PyYAML notices an unclosed quote or a missing colon only further down.
    if error.context_mark and re.search("(quoted scalar|simple key) ", description):
        mark = error.context_mark
    cause = error.problem
    if not isinstance(cause, Text):
        known = (text for pattern, text in _CAUSES.items() if re.search(pattern, description))
        cause = Text("this is not YAML: {cause}", cause=next(known, Text("check the punctuation")))
    sentence = Text(
        "Line {line}, column {column}: {cause}.",
        line=mark.line + 1,
        column=mark.column + 1,
        cause=cause,
    )
    return sentence if isinstance(error, ConstructorError) else with_look_alike(sentence, mark)


def with_look_alike(cause: Text, mark: yaml.Mark) -> Text:
    """Also names the last character up to `mark`'s line that only resembles a space or a colon."""
    lines = (mark.buffer or "").split("\n")[: mark.line + 1]
    for number, line in reversed(list(enumerate(lines, 1))):
        for character, name in _LOOK_ALIKES.items():
            if character in line.partition("#")[0]:
                hint = Text("Line {line} has {name}: type it in ASCII.", line=number, name=name)
                return Text.sentences([cause, hint])
    return cause
