"""Works out what each figure of a sentence is said to be: whose, of which day, of what measure."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Self

from counterfoil_text import MoneySpan, Span
from counterfoil_text.currencies import STANDALONE_CURRENCY
from orchestrator.agents.grounding.clauses import Clause
from orchestrator.agents.grounding.index import Index
from orchestrator.agents.grounding.mentions import Mention
from orchestrator.agents.grounding.records import Name
from orchestrator.agents.grounding.words import cue, measures_in

Group = tuple[Mention, ...]
"""Mentions of one kind. A figure belongs to one of them."""

_SIGN = re.compile(rf"{STANDALONE_CURRENCY}|(?<=\()元")
_UNIT = re.compile(
    r" ?(?:(?:in|of|worth of) )?[^\W\d]+(?:[ -](?:nights?|sold|left|used|remaining))?"
)


@dataclass(frozen=True)
class Statement:
    figure: Span[Any]
    clause: Clause
    before: str
    after: str
    """The clause's words on each side of the figure, as far as the next one."""
    owners: tuple[Group, ...]
    """These must stand beside the figure."""
    hints: tuple[Group, ...]
    """These may belong to another figure, but no rival of theirs may stand beside this one."""
    unit: frozenset[str]
    measure: frozenset[str]
    """The words for a measure that follow the figure, and those that come before it."""
    currency: str | None
    is_total: bool
    named: Set[Name]

    @property
    def owned_by(self) -> list[frozenset[Name]]:
        """For each kind of name among its owners, the names in the results that it may mean."""
        groups = (group for group in self.owners if not group[0].is_day)
        return [frozenset().union(*(mention.names for mention in group)) for group in groups]


@dataclass
class Context:
    """What earlier clauses and a heading leave standing for the next figure."""

    groups: list[Group] = field(default_factory=list)
    spent: set[Group] = field(default_factory=set)
    measure: frozenset[str] = frozenset()
    measure_is_spent: bool = False
    currency: str | None = None
    is_total: bool = False
    named: Set[Name] = frozenset()
    """Every name that the reply has used so far."""
    last_named: Sequence[Group] = ()
    """For a sentence that names nothing: what the one before it spoke of."""

    def copy(self) -> Self:
        return replace(self, groups=[*self.groups], spent={*self.spent}, is_total=False)

    def add(self, groups: Sequence[Group], index: Index) -> None:
        """In "INV-1 from Acme is ¤, and INV-2 is ¤", INV-2 ends both INV-1 and Acme."""
        kinds = {group[0].kind for group in groups}
        ended = (place for place, old in enumerate(self.groups) if old[0].kind in kinds)
        kept = self.groups[: next(ended, len(self.groups))]
        self.groups = [
            old
            for old in kept
            if old not in self.spent or all(_go_together(old, new, index) for new in groups)
        ] + [*groups]

    def measure_next(self, said: frozenset[str], is_parallel: bool, index: Index) -> frozenset[str]:
        """A measure lasts for one figure, and for those that parallel it: "§ earned ¤, § ¤"."""
        if said:
            both = said | self.measure  # "Annual leave: ¤ used"
            goes_on = not self.measure_is_spent and index.is_one_measure(both)
            self.measure = both if goes_on else said
        elif self.measure_is_spent and not is_parallel:
            self.measure = frozenset()
        self.measure_is_spent = True
        return self.measure


def statements_in(clauses: list[Clause], context: Context, index: Index) -> Iterator[Statement]:
    for at, clause in enumerate(clauses):
        if sign := _SIGN.search(clause.text):
            context.currency = sign[0]
        if clause.figures:
            trailing = clauses[at + 1 : at + 2] if at + 2 == len(clauses) else []
            yield from _statements(clause, [c for c in trailing if not c.figures], context, index)
            context.is_total = False
            continue
        context.add(groups_of(clause.mentions), index)
        context.is_total = cue("total", clause.text) and not clause.names
        if measure := _measures(clause.text, index):
            context.measure, context.measure_is_spent = measure, False


def groups_of(mentions: Sequence[Mention]) -> list[Group]:
    by_kind: dict[str, list[Mention]] = {}
    for mention in mentions:
        by_kind.setdefault(mention.kind, []).append(mention)
    return [tuple(group) for group in by_kind.values()]


def _statements(
    clause: Clause, trailing: list[Clause], context: Context, index: Index
) -> Iterator[Statement]:
    edges = [edge - clause.start for span in clause.figures for edge in (span.start, span.end)]
    gaps = [
        clause.text[start:end]
        for start, end in zip([0, *edges[1::2]], [*edges[::2], len(clause.text)], strict=True)
    ]
    shares = [_shared_out(group, clause) for group in groups_of(clause.mentions)]
    taken = 0
    for at, figure in enumerate(clause.figures):
        before, after = gaps[at], gaps[at + 1]
        is_whole = at > 0 and cue("part_of", before)
        own = [share[at] for share in shares]
        context.add(own, index)
        is_total = context.is_total or cue("total", before) or cue("total", after[:10])
        is_free = is_whole or (is_total and not cue("pronoun", clause.text))
        # A total is free of the names that have had their figure.
        spent = [group for group in context.groups if is_free and group in context.spent]
        loose = [group for group in spent if is_whole or group not in own]
        owners = tuple(group for group in context.groups if group not in loose)
        if cue("baseline", before):
            dated = [share[at] for share in shares if share.count(share[at]) == 1]
            owners = tuple(group for group in owners if not group[0].is_day or group in dated)
        kinds = {group[0].kind for group in context.groups}
        later = [g for c in trailing for g in groups_of(c.names) if g[0].kind not in kinds]
        measure = _measures(before[taken:], index)
        unit = after if at + 1 == len(clause.figures) else _unit(after, bool(measure))
        taken = len(unit)
        is_bare = isinstance(figure, MoneySpan) or not _UNIT.match(after)
        is_parallel = bool(own) and is_bare and not is_whole
        yield Statement(
            figure,
            clause,
            before,
            after,
            owners=owners,
            hints=(*loose, *later, *(() if cue("one_row", clause.text) else context.last_named)),
            unit=frozenset() if is_whole else _measures(unit, index),
            measure=context.measure_next(measure, is_parallel, index),
            currency=figure.sign if isinstance(figure, MoneySpan) else context.currency,
            is_total=is_total,
            named=context.named,
        )
        context.spent.update(owners)


def _shared_out(group: Group, clause: Clause) -> list[Group]:
    """For each figure of the clause, the mentions of this kind that are its own."""
    figures = clause.figures
    runs = {
        slot: tuple(run)
        for slot, run in groupby(group, lambda m: sum(span.start < m.start for span in figures))
    }
    if len(runs) == 1 and len(group) == len(figures):  # "§ and § had ¤ and ¤"
        return [(mention,) for mention in group]
    places = range(len(figures))
    if 0 in runs:  # each name comes before its figure
        return [runs[max(slot for slot in runs if slot <= at)] for at in places]
    return [runs[min((slot for slot in runs if slot > at), default=max(runs))] for at in places]


def _unit(after: str, has_measure: bool) -> str:
    """In "revenue ¤ nights ¤", the word between the figures is the second one's."""
    unit = _UNIT.match(after)
    return unit[0] if unit and (after[unit.end() :].strip(" :") or not has_measure) else ""


def _measures(words: str, index: Index) -> frozenset[str]:
    return frozenset(
        measure
        for start, _, measure in measures_in(words)
        if measure in index.measure_words and not cue("aside", words[max(0, start - 12) : start])
    )


def _go_together(old: Group, new: Group, index: Index) -> bool:
    if not (old[0].names and new[0].names):
        return not old[0].is_invented
    return not index.beside(old[0].names).isdisjoint(index.beside(new[0].names))
