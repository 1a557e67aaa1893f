"""A tool call with its arguments and its result read into records."""

import json
from dataclasses import dataclass
from functools import cached_property

from counterfoil_text import fold, plain
from orchestrator.agents.grounding.evidence import Observation
from orchestrator.agents.grounding.records import Record
from orchestrator.agents.grounding.result_parser import ResultParser
from orchestrator.agents.grounding.words import (
    LISTS,
    THINGS,
    TOKEN,
    spaced,
)

_HELPERS = LISTS["helper_tools"].split()


@dataclass(frozen=True, eq=False)
class Call:
    observation: Observation
    is_earlier: bool
    arguments: Record
    result: Record
    """Its root has the arguments' names and days: a result need not repeat what was asked for."""

    @property
    def output(self) -> Record:
        return self.result.children[0]

    @property
    def is_helper(self) -> bool:
        return self.observation.tool in _HELPERS

    @cached_property
    def text(self) -> str:
        seen = self.observation
        return folded_json(seen.arguments, seen.output, seen.wording)

    @cached_property
    def tokens(self) -> frozenset[str]:
        return frozenset(TOKEN.findall(self.text))

    @cached_property
    def _things(self) -> set[str]:
        seen = self.observation
        keys = spaced(self.text[:2000])
        return THINGS.meanings(f"{spaced(seen.tool)} {fold(seen.description)} {keys}")

    def deals_in(self, things: set[str]) -> bool:
        """Invoices, say, rather than contacts. True if that can't be told."""
        return not things or not self._things or not things.isdisjoint(self._things)


def read_call(seen: Observation, parser: ResultParser, is_earlier: bool) -> Call:
    arguments, result = Record(), Record()
    if seen.tool not in _HELPERS:
        parser.read(arguments, seen.arguments)
    for record in arguments.walk():
        result.names |= record.names
        result.days += record.days
    parser.read(result.part(), seen.output)
    parser.read(result.part(), seen.wording)
    records = list(result.walk())
    # Where the result names a thing itself, that says more exactly what is the thing's.
    for record in records[1:]:
        for name in record.names:
            result.names.pop(name, None)
    # A line that repeats a field's figure says less about it than the field does.
    in_fields = {abs(fact.value) for r in records if not r.is_line for fact in r.facts}
    for line in (record for record in records if record.is_line):
        line.facts = [fact for fact in line.facts if abs(fact.value) not in in_fields]
    return Call(seen, is_earlier, arguments, result)


def folded_json(*values: object) -> str:
    return fold(plain(json.dumps(values, ensure_ascii=False, default=str).replace("\\n", " ")))
