"""Figures in words. The only ones worked out here are shares, averages and differences."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from itertools import product
from typing import get_args

from counterfoil_contracts.arr_ingest.periods import Group, Period, PeriodFigures
from counterfoil_contracts.i18n import Language
from counterfoil_text.calendar import Days, in_stretches
from skills.hotel.manner import Manner, Metric
from skills.hotel.number_format import figure, percent
from skills.hotel.selection import Selection, summed
from skills.hotel.words import phrase

_LISTED_VERSIONS = 7


def stretches(days: Iterable[date]) -> str:
    return ", ".join(map(str, in_stretches(days)))


def days_of(period: Period) -> Days:
    return Days(first=period.first, last=period.last)


@dataclass(frozen=True)
class Telling:
    language: Language
    today: date
    grouped: bool = True
    selection: Selection = field(default_factory=Selection)
    """The groups that were asked about, if not all."""
    part: Selection = field(default_factory=Selection)
    """What all the figures are of, if not the whole hotel."""
    manner: Manner = field(default_factory=Manner)
    ranks_hotels: bool = False
    contrasts: bool = False
    """Two groups are set against each other, not added up."""

    def period(self, period: Period) -> Iterator[str]:
        where = {"property": self._subject(period), "days": days_of(period)}
        yield self._say("heading", **where, versions=self._versions(period))
        if not self.ranks_hotels:
            # "Was Ctrip the best?" is settled among all of them.
            alone = len(self.selection.only) == 1
            yield from self._extremes(period.groups if alone else self._groups(period))
        for group in self._lines(period):
            yield f"- {self._figures(group.name, group)}{self._share(group, period)}"
        yield from self._contrast(period)
        present = {group.name for group in period.groups}
        absent = (n for n in (*self.selection.only, *self.selection.but) if n not in present)
        yield from (self._say("no_such_group", name=name) for name in absent)
        yield from (self._figures(self._total(), total) for total in period.totals)
        if period.by == "business_date" and len(period.days) > 1:
            yield from (self._average(total, len(period.days)) for total in period.totals)
        if not period.totals:
            yield self._say("no_rooms")
        if missing := [day for day in period.missing_days if day <= self.today]:
            yield self._say("missing_days", days=stretches(missing))
        if provisional := [day.business_date for day in period.days if day.provisional]:
            yield self._say("provisional", days=stretches(provisional))
        yield from (self._say(warning.code, count=warning.count) for warning in period.warnings)

    def together(self, hotels: Sequence[Period]) -> Iterator[str]:
        """Several properties in one period."""
        sums = [Group(name=p.property, **dict(s)) for p in hotels for s in self.selection.sums(p)]
        subject = self._narrowed(
            self._say("hotels", count=len(hotels)), self.selection or self.part
        )
        yield self._say("together", property=subject, days=days_of(hotels[0]))
        if self.ranks_hotels:
            yield from self._extremes(sums)
        for groups in _by_currency(sums):
            yield self._figures(self._say("total"), summed(groups))
        if not sums:
            yield self._say("no_rooms")

    def change(self, earlier: Period, later: Period) -> Iterator[str]:
        yield self._say(
            "change", property=self._subject(later), later=days_of(later), earlier=days_of(earlier)
        )
        before = {(group.name, group.currency): group for group in self._lines(earlier)}
        for group in self._lines(later):
            if old := before.get((group.name, group.currency)):
                yield f"- {self._differences(group.name, old, group)}"
        totals = {total.currency: total for total in earlier.totals}
        for total in later.totals:
            if total.currency in totals:
                yield self._differences(self._total(), totals[total.currency], total)
        if len(earlier.days) != len(later.days):
            yield self._say("uneven", later=len(later.days), earlier=len(earlier.days))

    def _say(self, key: str, **fields: object) -> str:
        return phrase(key, self.language, **fields)

    def _versions(self, period: Period) -> str:
        if period.first == period.last:
            return self._say("version", number=period.days[0].version_no)
        if len(period.days) > _LISTED_VERSIONS:
            return self._say("many_versions", count=len(period.days))
        return ", ".join(
            self._say("dated_version", day=day.business_date, number=day.version_no)
            for day in period.days
        )

    def _subject(self, period: Period) -> str:
        return self._narrowed(period.property, self.part)

    def _narrowed(self, subject: str, to: Selection) -> str:
        return f"{subject} ({to.label(self.language)})" if to else subject

    def _total(self) -> str:
        return self._say("whole_hotel" if self.selection else "total")

    def _groups(self, period: Period) -> list[Group]:
        shown = self.selection.groups(period)
        if period.by != "business_date":
            metric = self.manner.ranked_by[0] if self.manner.extremes else "revenue"
            sign = 1 if self.manner.extremes == ("lowest",) else -1
            shown.sort(key=lambda group: (group.currency, sign * (getattr(group, metric) or 0)))
        return shown if self.grouped or self.selection.only else []

    def _lines(self, period: Period) -> list[Group]:
        """The groups, and their sum where the question picks out several."""
        if self.selection.agencies:
            return [*self._groups(period), *self._agencies(period)]
        selection, name = self.selection, self.selection.label(self.language)
        several = len(selection.only) > 1 + self.contrasts or (selection.but and not selection.only)
        sums = selection.sums(period) if several else []
        return [*self._groups(period), *(Group(name=name, **dict(figures)) for figures in sums)]

    def _agencies(self, period: Period) -> list[Group]:
        sums = Selection(only=self.selection.agencies).sums(period)
        return [Group(name=self._say("agencies"), **dict(figures)) for figures in sums]

    def _contrast(self, period: Period) -> Iterator[str]:
        sides = [line for line in self._lines(period) if line.name not in self.selection.agencies]
        if self.contrasts and self.selection.only and len({side.name for side in sides}) == 2:
            for one, *others in _by_currency(sides):
                for other in others:
                    name = self._say("contrast", one=one.name, other=other.name)
                    yield self._differences(name, other, one)

    def _average(self, total: PeriodFigures, days: int) -> str:
        def daily(amount: Decimal | int, like: Decimal = Decimal("0.1")) -> str:
            return figure((Decimal(amount) / days).quantize(like, ROUND_HALF_UP))

        return self._say(
            "daily_average",
            days=days,
            currency=total.currency,
            revenue=daily(total.revenue, total.revenue),
            room_nights=daily(total.room_nights),
            rooms_sold=daily(total.rooms_sold),
        )

    def _share(self, group: Group, period: Period) -> str:
        total = next(total for total in period.totals if total.currency == group.currency)
        if not (self.manner.shares and total.revenue and total.room_nights):
            return ""
        revenue = percent(group.revenue, total.revenue)
        nights = percent(group.room_nights, total.room_nights)
        share = self._say("share", revenue=revenue, room_nights=nights)
        for whole in self._agencies(period) if group.name in self.selection.agencies else ():
            if whole.currency == group.currency and whole.revenue:
                share += self._say("agency_share", revenue=percent(group.revenue, whole.revenue))
        return share

    def _figures(self, name: str, figures: PeriodFigures) -> str:
        values = {key: value if isinstance(value, str) else figure(value) for key, value in figures}
        line = self._say("figures", **values | {"name": name})
        if self.manner.gross:
            line += self._say(
                "gross", **values, more=figure(figures.opera_revenue - figures.revenue)
            )
        return line

    def _extremes(self, among: Sequence[Group]) -> Iterator[str]:
        """For each currency, since amounts in two can't be ranked."""
        asked = product(_by_currency(among), self.manner.extremes, self.manner.ranked_by)
        for groups, extreme, metric in asked:
            values = {g.name: value for g in groups if (value := getattr(g, metric)) is not None}
            if values:
                value = (max if extreme == "highest" else min)(values.values())
                names = ", ".join(name for name in values if values[name] == value)
                unit = f" {groups[0].currency}" if isinstance(value, Decimal) else ""
                told = {"metric": self._say(metric), "value": f"{figure(value)}{unit}"}
                yield self._say(extreme, name=names, **told)

    def _differences(self, name: str, old: PeriodFigures, new: PeriodFigures) -> str:
        parts = []
        for metric in get_args(Metric):
            before, after = getattr(old, metric), getattr(new, metric)
            if before is not None and after is not None:
                relative = f" ({percent(after - before, before):+}%)" if before else ""
                parts.append(f"{self._say(metric)} {after - before:+,}{relative}")
        return f"{name} ({new.currency}): {', '.join(parts)}"


def _by_currency(groups: Sequence[Group]) -> Iterator[list[Group]]:
    for currency in dict.fromkeys(group.currency for group in groups):
        yield [group for group in groups if group.currency == currency]
