"""Whether a number counts a result's rows, or the run's writes."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from counterfoil_text import NumberSpan
from orchestrator.agents.grounding.index import Index
from orchestrator.agents.grounding.records import Name, Record
from orchestrator.agents.grounding.statements import Statement
from orchestrator.agents.grounding.words import cue, measure_of, states_in

Filter = tuple[frozenset[frozenset[Name]], frozenset[str]]
"""A row fits if it stands beside a name of each set, and is in one of the states."""

Tally = dict[int, dict[str, Record | None]]
"""For each count, the keys of what there are so many of. A list's key has one of its rows."""


class Counts:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._tally = cache(self._count)
        outcomes = Counter(call.observation.outcome for call in index.calls if not call.is_earlier)
        written, refused = outcomes["written"], outcomes["refused"]
        self._writes = {written, refused, written + refused} - {0}

    def hold(self, said: Statement, listed: int) -> bool:
        """`listed` is how many things the answer goes on to name."""
        if not isinstance(said.figure, NumberSpan) or (count := said.figure.value) is None:
            return False
        is_of_all = cue("among", f"{said.before}¤{said.after}")
        if count % 1 or not (is_of_all or all(said.owned_by)):
            return False
        if count in self._writes and not said.unit and not cue("duration", said.after):
            return True
        names = frozenset(names for names in said.owned_by if not self._index.is_incidental(names))
        names = frozenset() if is_of_all else names
        states = frozenset(filter(self._index.showing, states_in(said.clause.text)))
        states |= self._index.statuses_in(said.clause.text)
        is_owned = any(g[0].start < said.figure.start or not said.clause.names for g in said.owners)
        is_a_selection = not (is_owned or states or said.is_total or cue("duration", said.after))
        if is_a_selection and count == listed and said.figure.text.isalpha():
            return True
        filters = [(names, states)]
        if not states and cue("remainder", said.clause.text):
            filters += [(names, frozenset({status})) for status in self._index.statuses[:20]]
        tallies = (self._tally(wanted).get(int(count), {}) for wanted in filters)
        return any(_is_what_it_counts(said, *counted) for t in tallies for counted in t.items())

    def _count(self, wanted: Filter) -> Tally:
        tally: Tally = {}
        for key, rows in self._lists(wanted):
            tally.setdefault(len(rows), {})[key] = rows[0] if rows else Record()
            kinds = Counter(kind for _, kind in {pair for r in rows for pair in r.names.items()})
            for kind, distinct in kinds.items():
                tally.setdefault(distinct, {}).setdefault(kind, None)
        return tally

    def _lists(self, wanted: Filter) -> Iterator[tuple[str, list[Record]]]:
        """Each list that has rows which fit, with those rows."""
        names, states = wanted
        sets = [self._index.beside(one) for one in names]
        fitting = frozenset.intersection(*sorted(sets, key=len)) if sets else self._index.records
        lists: dict[tuple[Record | None, str], list[Record]] = {}
        for record in fitting:
            lists |= {(record, key): [] for key, rows in record.lists.items() if not rows}
            if record.rows and (not states or states & {record.status, *record.states}):
                lists.setdefault((record.parent, record.list_key), []).append(record)
        return ((key, rows) for (_, key), rows in lists.items())


def _is_what_it_counts(said: Statement, key: str, row: Record | None) -> bool:
    """A list's length is no count of days, nor of anything that its rows give a figure for."""
    if measure_of(key) & measure_of(said.after[:20]):
        return True
    if row is None or cue("duration", said.after):
        return False
    measured = said.unit or (frozenset() if said.after.strip(" .。)") else said.measure)
    return not any(measured & measure for record in row.chain[:2] for measure in record.measures)
