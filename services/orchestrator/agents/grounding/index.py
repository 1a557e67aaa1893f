"""What a run's results hold, arranged so that no sentence needs a search through them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from functools import cached_property

from counterfoil_text import DateSpan, fold, read_spans
from counterfoil_text.numerals import standard_numbers_in
from orchestrator.agents.grounding.calls import folded_json, read_call
from orchestrator.agents.grounding.evidence import Evidence
from orchestrator.agents.grounding.records import Fact, Name, Record
from orchestrator.agents.grounding.result_parser import ResultParser
from orchestrator.agents.grounding.words import (
    DISTINCT_MEASURES,
    ORDINARY,
    TOKEN,
    codes_of,
    cue,
    other_words,
    spaced,
    stem,
    with_related,
)

MESSAGE_CHARACTERS = 2000


class Index:
    def __init__(self, evidence: Evidence) -> None:
        self.today, self.message = evidence.today, evidence.message
        parser = ResultParser(evidence.today)
        self.calls = [
            *(read_call(seen, parser, is_earlier=False) for seen in evidence.observations),
            *(read_call(seen, parser, is_earlier=True) for seen in evidence.earlier),
        ]
        self.records = [record for call in self.calls for record in call.result.walk()]
        self.holders: dict[Name, list[Record]] = defaultdict(list)
        for record in sorted(self.records, key=lambda record: record.parent is None):
            for name in record.names:
                self.holders[name].append(record)
        self.short_forms: dict[Name, set[Name]] = defaultdict(set)
        for name in self.holders:
            for form in _short_forms(name):
                self.short_forms[form].add(name)
        self._facts = sorted((f for r in self.records for f in r.facts), key=_size)
        self._measures = {fact.measure for fact in self._facts}
        self.measure_words = DISTINCT_MEASURES.union(*self._measures)
        self.statuses = sorted({record.status for record in self.records} - {""})
        self._beside: dict[frozenset[Name], frozenset[Record]] = {}

    def facts_between(self, low: Decimal, high: Decimal) -> list[Fact]:
        """Whatever their signs."""
        facts = self._facts
        return facts[bisect_left(facts, low, key=_size) : bisect_right(facts, high, key=_size)]

    def kind_of(self, name: Name) -> str:
        return self.holders[name][0].names[name]

    def beside(self, names: frozenset[Name]) -> frozenset[Record]:
        """The records that hold one of the names or its id, or that lie within one that does."""
        if names not in self._beside:
            kinds = {self.kind_of(name) for name in names}
            self._beside[names] = frozenset(
                record
                for name in self.with_ids(names)
                for holder in self.holders[name]
                for record in _unless_renamed(holder, names, kinds)
            )
        return self._beside[names]

    def with_ids(self, names: Iterable[Name]) -> set[Name]:
        """One result may give Acme's id, and the next speak only of that id."""
        found = set(names)
        for holder in [holder for name in found for holder in self.holders[name] if holder.parent]:
            found.update([name for name, kind in holder.names.items() if cue("id_key", kind)][:1])
        return found

    def is_incidental(self, names: frozenset[Name]) -> bool:
        """Whether it is an everyday word that happens to be a value, and tells no rows apart."""
        return len(names) == 1 and all(
            not ORDINARY.rest(" ".join(name))
            and not any(map(is_one_of_several, self.holders[name]))
            for name in names
        )

    def is_only_an_id(self, digits: str) -> bool:
        facts = self.facts_between(Decimal(digits), Decimal(digits))
        return (digits,) in self.holders and all(cue("id_key", spaced(f.key)) for f in facts)

    def is_one_measure(self, words: frozenset[str]) -> bool:
        return any(words <= measure for measure in self._measures)

    def showing(self, state: str) -> frozenset[Record]:
        return self._by_state.get(state, frozenset())

    def statuses_in(self, folded: str) -> frozenset[str]:
        """Those of the results' statuses that a clause uses, in the same words."""
        words = f" {' '.join(TOKEN.findall(folded))} "
        return frozenset(s for s in self.statuses if f" {' '.join(TOKEN.findall(s))} " in words)

    def has_link(self, link: str) -> bool:
        return re.search(rf"{re.escape(link)}(?![\w/-])", self.results, re.ASCII) is not None

    def has_id(self, said: str, may_repeat: bool) -> bool:
        pattern = rf"(?<![a-z\d]){re.escape(fold(said))}(?![a-z\d])"
        return any(re.search(pattern, text) for text in (self.results, self.asked * may_repeat))

    @cached_property
    def _by_state(self) -> dict[str, frozenset[Record]]:
        found: dict[str, set[Record]] = defaultdict(set)
        for record in self.records:
            for state in with_related(record.states, "implies"):
                found[state].update((record, record.whole))
        return {state: frozenset(records) for state, records in found.items()}

    @cached_property
    def currencies(self) -> frozenset[str]:
        signs = {record.currency for record in self.records} | {fact.sign for fact in self._facts}
        return frozenset().union(*(codes_of(sign) for sign in signs if sign and sign != "%"))

    @cached_property
    def days(self) -> frozenset[date]:
        spans = read_spans(self.message[:MESSAGE_CHARACTERS], self.today)
        asked = (days.first for span in spans if isinstance(span, DateSpan) for days in span.values)
        return frozenset(asked).union(*(call.result.days_within for call in self.calls))

    @cached_property
    def times(self) -> frozenset[str]:
        found = re.findall(r"(?<!\d)(?<!\d:)\d\d?:\d\d", f"{self.results} {self.asked}")
        return frozenset(time.zfill(5) for time in found)

    @cached_property
    def asked_numbers(self) -> frozenset[Decimal]:
        return frozenset(value for _, value in standard_numbers_in(self.asked))

    @cached_property
    def results(self) -> str:
        return folded_json(*((c.observation.output, c.observation.wording) for c in self.calls))

    @cached_property
    def asked(self) -> str:
        """What the person and the model said. It proves nothing, but may be repeated."""
        return folded_json(self.message, *(call.observation.arguments for call in self.calls))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The stems of the words that the tools use."""
        about = (f"{spaced(c.observation.tool)} {c.observation.description}" for c in self.calls)
        keys = {fact.key for fact in self._facts}
        text = f"{self.results} {folded_json(*about, *map(spaced, keys))}"
        return frozenset(map(stem, set(TOKEN.findall(text))))

    @cached_property
    def overall_measures(self) -> frozenset[frozenset[str]]:
        """The measures for which a result gives a figure that is no one row's."""
        return frozenset(f.measure for f in self._facts if not is_one_of_several(f.record.whole))


def is_one_of_several(record: Record) -> bool:
    return len(record.rows) > 1 and bool(record.names or record.days)


def _size(fact: Fact) -> Decimal:
    return abs(fact.value)


def _unless_renamed(record: Record, names: frozenset[Name], kinds: set[str]) -> Iterator[Record]:
    """A search for Acme may return a row of Beta's."""
    yield record
    for child in record.children:
        rivals = {name for name, kind in child.names.items() if kind in kinds}
        if not rivals or rivals & names:
            yield from _unless_renamed(child, names, kinds)


def _short_forms(name: Name) -> Iterator[Name]:
    """Acme for Acme Supplies, 1001 for INV-1001, 华东物流 for 上海华东物流公司, 携程 for Ctrip."""
    yield from other_words(name)
    if any(token.isdecimal() for token in name):
        if name[-1].isdecimal():
            yield from (name[-1:], (name[-1].lstrip("0"),))
    elif name and name[0].isascii():
        yield from (name[:end] for end in range(1, len(name)))
        yield from ((word,) for word in name)
    else:
        yield from (name[at:end] for at in (0, 2, 3) for end in range(at + 2, len(name) + 1))
