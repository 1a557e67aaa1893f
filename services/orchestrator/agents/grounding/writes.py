"""What a call that changed something did, and to which things."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from counterfoil_text import fold
from orchestrator.agents.grounding.calls import Call
from orchestrator.agents.grounding.claims import ANY, Claim
from orchestrator.agents.grounding.index import Index
from orchestrator.agents.grounding.mentions import Mention
from orchestrator.agents.grounding.records import Name
from orchestrator.agents.grounding.words import (
    ACTION_NAMES,
    ACTION_NOUNS,
    ACTIONS,
    THINGS,
    content_of,
    cue,
    spaced,
    stem,
    tokens,
    with_related,
)


@dataclass(frozen=True, eq=False)
class Write:
    """It may have been refused."""

    call: Call

    @cached_property
    def is_done(self) -> bool:
        """An MCP tool may succeed, and say in its result that it failed."""
        output = self.call.output
        has_failed = "failed" in output.states and not output.lists
        return self.call.observation.outcome == "written" and not has_failed

    @cached_property
    def has_failed_rows(self) -> bool:
        return any("failed" in record.states for record in self.call.output.walk() if record.rows)

    @cached_property
    def purpose(self) -> set[str]:
        """The verbs of its name, those that open its description, and a status that it sets.

        "Approve an invoice for payment" doesn't pay, and neither does `approve_payment`.
        """
        seen = self.call.observation
        name = spaced(seen.tool.rpartition("__")[2])
        described = re.split(r" and |并", re.split(r"[.。;]", fold(seen.description))[0])
        verbs = {*map(_first_action, name.split(" and ")), *map(_opening_verb, described)}
        if verbs & {ANY, "send", "issue"} or name.startswith("record"):
            verbs |= ACTION_NOUNS.meanings(name.rpartition(" ")[2])
        if "update" in verbs and isinstance(seen.arguments, dict):
            verbs |= ACTION_NOUNS.meanings(" ".join(map(spaced, seen.arguments))) & {"assign"}
        verbs.add(_opening_verb(name))
        return verbs.union(*(record.states for record in self.call.arguments.walk()))

    @cached_property
    def _actions(self) -> set[str]:
        """Where its purpose leaves that open, the state in which it left the thing tells."""
        records = (record for record in self.call.result.walk() if len(record.rows) < 2)
        is_open = self.purpose & ACTION_NAMES <= {ANY, "create", "update", "save"}
        shown = {state for record in records for state in record.states if is_open}
        shown |= {"submit"} if "pending" in shown else set()
        is_a_meeting = is_open and "meeting" in THINGS.meanings(spaced(self.call.observation.tool))
        shown |= {"book"} if is_a_meeting else set()
        return with_related(self.purpose, "also") | shown | {ANY}

    @cached_property
    def size(self) -> int:
        """How many things it may have acted on."""
        records = (*self.call.arguments.walk(), *self.call.output.walk())
        counts = (fact for fact in self.call.output.facts if cue("count_key", spaced(fact.key)))
        lengths = (len(rows) for record in records for rows in record.lists.values())
        return max([1, *lengths, *(int(fact.value) for fact in counts)])

    @cached_property
    def words(self) -> set[str]:
        seen = self.call.observation
        return content_of(spaced(f"{seen.tool} {seen.description} {self.call.text}"))

    @cached_property
    def _ids(self) -> set[Name]:
        given = (pair for record in self.call.arguments.walk() for pair in record.names.items())
        return {name for name, kind in given if cue("id_key", kind) or name[-1].isdecimal()}

    def does(self, claim: Claim, things: set[str]) -> bool:
        is_unlisted = claim.action == claim.verb and not claim.verb.isascii()
        described = is_unlisted and claim.verb in self.call.observation.description + self.call.text
        return (claim.action in self._actions or described) and self.call.deals_in(things)

    def is_about(self, mention: Mention, index: Index) -> bool:
        holders = [
            record
            for name in index.with_ids(mention.names)
            for record in index.holders[name]
            if record.chain[-1] is self.call.result
        ]
        if holders:
            return not any("failed" in record.states for record in holders if record.rows)
        return not mention.is_id and self.call.tokens.issuperset(tokens(mention.text))

    def makes_up_for(self, refused: Self) -> bool:
        """A second try is at the same thing, though it may mend the other arguments."""
        same_tool = self.call.observation.tool == refused.call.observation.tool
        return self.is_done and same_tool and refused._ids <= self._ids


def _first_action(words: str) -> str:
    found = (action for start, end, action in ACTIONS.find(words) if action and end - start > 1)
    return next(found, "")


def _opening_verb(words: str) -> str:
    if not words[:2].isascii():
        return _first_action(words)
    return next((action or stem(words[a:z]) for a, z, action in ACTIONS.find(words)), "")
