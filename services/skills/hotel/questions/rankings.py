"""Puts a table's lines in order, and says which of them is the highest or the lowest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import groupby

from counterfoil_contracts.arr_ingest.figure_labels import KINDS
from counterfoil_contracts.arr_ingest.figures import BOOKING_DIMENSIONS
from counterfoil_contracts.i18n import Text
from skills.hotel.questions.figure_words import FigureWords, value_of
from skills.hotel.questions.lines import Line, Table
from skills.hotel.questions.metrics import RATIOS
from skills.hotel.questions.plan import Plan
from skills.hotel.questions.question import Extreme

_MAX_TIED, _LISTED_DAYS = 5, 10


@dataclass(frozen=True)
class Ranking:
    """By the question's first metric, or by its change if the question is about that."""

    plan: Plan
    table: Table

    @property
    def is_possible(self) -> bool:
        scores = [self._score(line) for line in self.table.lines]
        ranks_changes = self.plan.question.extremes and self._by_change and scores
        return not ranks_changes or any(score is not None for score in scores)

    def winners(self, words: FigureWords) -> Iterator[Text]:
        for extreme in self.plan.question.extremes:
            for league in self._leagues(extreme):
                if (best := self._score(league[0])) is not None:
                    names = [line.name for line in league if self._score(line) == best][:_MAX_TIED]
                    figure = words.figure(league[0], self.plan.metrics[0])
                    yield _winner(None if self._by_change else extreme, names, figure)

    def listed(self) -> list[Line]:
        question = self.plan.question
        if not question.extremes:
            return self._largest_first()
        ranks_days = len(question.extremes) == 1 and "day" in self.plan.layout.by
        limit = question.limit or (_LISTED_DAYS if ranks_days else None)
        return [line for league in self._leagues(question.extremes[0]) for line in league[:limit]]

    def _largest_first(self) -> list[Line]:
        """Channels and codes have no order of their own, as days have."""
        by, metrics = self.plan.layout.by, self.plan.metrics
        if not by or by[-1] not in BOOKING_DIMENSIONS:
            return self.table.lines
        size = next((metric for metric in metrics if metric not in RATIOS), metrics[0])
        runs = (run for _, run in groupby(self.table.lines, lambda line: line.names[:-1]))
        return [
            line
            for run in runs
            for line in sorted(run, key=lambda x: (x.row.currency, -(value_of(x.row, size) or 0)))
        ]

    def _leagues(self, extreme: Extreme) -> list[list[Line]]:
        """Each currency is ranked apart, since amounts in two can't be compared."""
        falls = self._by_change and "fell" in self.plan.question.options
        sign = -1 if (extreme == "highest") != falls else 1
        is_money = KINDS[self.plan.metrics[0]] == "money" and not self._by_percentage
        together = self.plan.layout.by == ("property",) and not is_money
        leagues: dict[str, list[Line]] = {}
        for line in (x for x in self.table.lines if x.row.company != ""):  # "" is no company
            leagues.setdefault("" if together else line.row.currency, []).append(line)
        return [
            sorted(league, key=lambda x: (self._score(x) is None, sign * (self._score(x) or 0)))
            for league in leagues.values()
        ]

    def _score(self, line: Line) -> Decimal | int | None:
        metric = self.plan.metrics[0]
        if self._by_percentage:
            return (line.row.change_percent or {}).get(metric)
        return value_of(line.row.change if self._by_change else line.row, metric)

    @cached_property
    def _by_change(self) -> bool:
        section, question = self.table.section, self.plan.question
        is_a_gap = section.compare in ("pickup", "budget")
        return is_a_gap or (section.is_compared and question.asks_for_change)

    @cached_property
    def _by_percentage(self) -> bool:
        several = len({line.row.currency for line in self.table.lines}) > 1
        in_several_currencies = several and KINDS[self.plan.metrics[0]] == "money"
        return self._by_change and (in_several_currencies or self.table.section.compare == "budget")


def _winner(extreme: Extreme | None, names: Sequence[Text], figure: Text) -> Text:
    if names[-1].endswith("."):  # "Acme Inc." needs no second full stop
        names = [*names[:-1], Text.verbatim(names[-1][:-1])]
    match extreme:
        case "highest":
            return Text("Highest: {names}. {figure}", names=names, figure=figure)
        case "lowest":
            return Text("Lowest: {names}. {figure}", names=names, figure=figure)
    return Text("Ranked by the difference: {names}. {figure}", names=names, figure=figure)
