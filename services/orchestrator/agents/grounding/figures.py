"""Whether a stated figure stands in a result, beside the names that it is given to."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal

from counterfoil_contracts.i18n import Text
from counterfoil_text import MoneySpan, PercentSpan, TimeSpan, fold
from orchestrator.agents.grounding.days import is_of_days
from orchestrator.agents.grounding.index import Index, is_one_of_several
from orchestrator.agents.grounding.ownership import is_named, same_names
from orchestrator.agents.grounding.records import Fact
from orchestrator.agents.grounding.statements import Statement
from orchestrator.agents.grounding.words import (
    DISTINCT_MEASURES,
    codes_of,
    cue,
    spaced,
)

Rule = Callable[[Statement, Fact, Index], bool]

_MOST_CANDIDATES = 400
"""So many facts of one value are tried for a figure. Past that, it is objected to."""
_ROUNDING = Decimal("0.05")
"""Rounding may change a figure by at most this share of it."""


def same_sign(said: Statement, fact: Fact, index: Index) -> bool:
    """A word may stand for the minus: "down 5%", "a refund of 80"."""
    if any(value < 0 for value in said.figure.values):
        return fact.value < 0
    falls = cue("negative", said.before) or cue("negative", said.after[:12])
    return falls if fact.value < 0 else not (falls and "change" in fact.measure)


def same_currency(said: Statement, fact: Fact, index: Index) -> bool:
    is_share = fact.sign == "%" or cue("percent_key", spaced(fact.key))
    if isinstance(said.figure, PercentSpan):
        return is_share or not (fact.currency or fact.key.isidentifier()) or abs(fact.value) < 1
    if not said.currency or not (fact.currency or isinstance(said.figure, MoneySpan)):
        return fact.sign != "%"
    if fact.currency:
        return not codes_of(said.currency).isdisjoint(codes_of(fact.currency))
    return not index.currencies or not codes_of(said.currency).isdisjoint(index.currencies)


def same_days(said: Statement, fact: Fact, index: Index) -> bool:
    groups = (group for group in (*said.owners, *said.hints) if group[0].is_day)
    return all(any(is_of_days(fact.record, day, index.today) for day in group) for group in groups)


def same_measure(said: Statement, fact: Fact, index: Index) -> bool:
    """No other figure of the record fits the sentence's words better."""
    if cue("id_key", spaced(fact.key)) and isinstance(said.figure, MoneySpan):
        return False
    named, held = (DISTINCT_MEASURES & words for words in (said.unit or said.measure, fact.measure))
    if named and held and named.isdisjoint(held) and not isinstance(said.figure, PercentSpan):
        return False
    rivals = fact.record.whole.measures
    for words in (said.unit, said.measure):
        fit = words & fact.measure
        if not isinstance(said.figure, PercentSpan) and any(fit < words & r for r in rivals):
            return False
        rivals = frozenset(rival for rival in rivals if words & rival == fit)
    # "Revenue" is not `opera_revenue` where there is a `revenue`.
    fit = (said.unit | said.measure) & fact.measure
    return not (fit and fit != fact.measure and fit in rivals)


def same_scope(said: Statement, fact: Fact, index: Index) -> bool:
    """One row's figure is not the total, nor a figure with no name where there is a total."""
    if cue("one_row", said.clause.text):
        return True
    row = fact.record.whole
    if said.is_total:
        return all(is_named(r, said, index) for r in fact.record.chain if is_one_of_several(r))
    has_total = fact.measure in index.overall_measures
    return not (has_total and is_one_of_several(row)) or is_named(row, said, index)


def _rules(figure: str) -> dict[Rule, Text]:
    return {
        same_names: Text("In the results, {figure} doesn't stand beside that name.", figure=figure),
        same_days: Text("In the results, {figure} is of another date.", figure=figure),
        same_currency: Text(
            "In the results, {figure} has another currency or unit.", figure=figure
        ),
        same_sign: Text("In the results, {figure} has the opposite sign.", figure=figure),
        same_measure: Text("In the results, {figure} measures something else.", figure=figure),
        same_scope: Text(
            "In the results, {figure} is one row's figure. Say whose it is.", figure=figure
        ),
    }


def fault_in(said: Statement, index: Index) -> Text | None:
    """The reason comes from the fact that keeps most of the rules."""
    figure = said.figure
    unknown = Text("No result has the figure {figure}.", figure=figure.text)
    if isinstance(figure, TimeSpan):
        return None if any(f"{time:%H:%M}" in index.times for time in figure.values) else unknown
    if _is_a_threshold(said, index):
        return None
    if not (facts := list(_facts_like(said, index))):
        return unknown
    if len(facts) > _MOST_CANDIDATES and said.owned_by:
        near = min(map(index.beside, said.owned_by), key=len)
        facts = [fact for fact in facts if fact.record in near]
    most_kept, rules = 0, _rules(figure.text)
    for fact in facts[:_MOST_CANDIDATES]:
        kept = next((at for at, rule in enumerate(rules) if not rule(said, fact, index)), None)
        if kept is None:
            return None
        most_kept = max(most_kept, kept)
    return list(rules.values())[most_kept]


def _facts_like(said: Statement, index: Index) -> Iterator[Fact]:
    for value in said.figure.values[-1:]:  # a model's 1.200 is not 1,200
        low, high = _meant(abs(value), said)
        yield from index.facts_between(low, high)
        if isinstance(said.figure, PercentSpan):
            shares = index.facts_between(low / 100, high / 100)
            yield from (f for f in shares if f.value % 1 or cue("percent_key", spaced(f.key)))


def _meant(value: Decimal, said: Statement) -> tuple[Decimal, Decimal]:
    """The least and the most that `value` is a fair rounding of."""
    text = fold(said.figure.text)
    written = re.search(r"\d[\d,]*(?:\.\d+)?", text)
    digits = Decimal(written[0].replace(",", "")) if written else value
    step = Decimal(1).scaleb(int(digits.as_tuple().exponent)) * (value / digits if digits else 1)
    coarse = max(step, Decimal(1).scaleb(int(value.normalize().as_tuple().exponent)))
    most = value * _ROUNDING
    if cue("more_than", said.before) or getattr(said.figure, "rough", False):
        return value, value + min(coarse, 2 * most)
    if cue("less_than", said.before):
        return value - min(coarse, 2 * most), value
    if cue("roughly", said.before) or cue("roughly", said.after[:3]):
        step = coarse
    slack = step / 2 if isinstance(said.figure, PercentSpan) else min(step / 2, most)
    return value - slack, value + slack


def _is_a_threshold(said: Statement, index: Index) -> bool:
    """As in "the invoices over 1,000", when that is what was asked for."""
    is_bound = cue("more_than", said.before) or cue("less_than", said.before)
    return (is_bound or cue("threshold", said.after)) and said.figure.value in index.asked_numbers
