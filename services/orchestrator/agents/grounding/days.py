"""Whether a date in an answer is the one that a result gives."""

from datetime import date

from counterfoil_text import Days
from orchestrator.agents.grounding.clauses import Clause
from orchestrator.agents.grounding.index import Index
from orchestrator.agents.grounding.mentions import Mention
from orchestrator.agents.grounding.records import Record
from orchestrator.agents.grounding.statements import groups_of
from orchestrator.agents.grounding.words import measure_of


def is_of_days(record: Record, said: Mention, today: date) -> bool:
    """Whether the record's figures may be given for that date. One with no date fits any."""
    dated = [outer for outer in record.chain if outer.days]
    if not dated or not said.days:
        return True
    if any(outer.period for outer in dated):
        return any(_fits(outer, days, said, today) for outer in dated for days in said.days)
    held = record.whole.days_within | {today} | {day for outer in dated for _, day in outer.days}
    return any(days.first <= day <= days.last for days in said.days for day in held)


def _fits(record: Record, days: Days, said: Mention, today: date) -> bool:
    if not (period := record.period):
        return any(days.first <= day <= days.last for _, day in record.days)
    if said.is_one_end and days.count == 1:
        return days.first in (period.first, period.last)
    # A month that is under way, or that has days missing, is still that month.
    is_cut_short = days.last >= today and period.count > 1 and period.last <= days.last
    return period.first == days.first and (period.last == days.last or is_cut_short)


def is_known_day(said: Mention, clause: Clause, names: list[Mention], index: Index) -> bool:
    """A single day must stand beside the clause's names, under the key that it speaks of."""
    days = {one.first for one in said.days if one.count == 1}
    is_relative = not any(map(str.isdecimal, said.text))
    if is_relative or (said.days and not days) or days == {index.today}:
        return True
    groups = (frozenset().union(*(m.names for m in group)) for group in groups_of(names))
    named = [index.beside(group) for group in groups if group]
    records = frozenset.intersection(*named) if named else ()
    held = [pair for record in records for outer in record.chain for pair in outer.days]
    if not held:
        return not days.isdisjoint(index.days)
    words = measure_of(clause.text)
    keyed = {day for key, day in held if measure_of(key) & words}
    if keyed and sum(mention.is_day for mention in clause.mentions) == 1:
        return not days.isdisjoint(keyed)
    periods = [outer.period for record in records for outer in record.chain if outer.period]
    return not days.isdisjoint(day for _, day in held) or any(
        period.first <= day <= period.last for period in periods for day in days
    )
