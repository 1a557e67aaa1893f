"""Words a period's figures as the lines of an answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from counterfoil_contracts.arr_ingest.periods import Period, PeriodFigures
from counterfoil_contracts.i18n import Text
from skills.hotel.arithmetic import add_up, average, percent
from skills.hotel.display_options import DisplayOptions, Extreme, Metric
from skills.hotel.figure_table import FigureRow, Shares, figure_table
from skills.hotel.group_filter import GroupFilter
from skills.hotel.replies import date_ranges, missing_ranges, not_counted
from skills.hotel.scope import days_of

_MAX_LISTED_VERSIONS = 7
_MAX_TABLE_ROWS = 100  # a long answer is cut between its lines, and a table counts as one

_METRICS: dict[Metric, Text] = {
    "arr": Text.with_context("metric", "ARR"),
    "revenue": Text.with_context("metric", "revenue"),
    "room_nights": Text.with_context("metric", "room nights"),
    "rooms_sold": Text.with_context("metric", "rooms sold"),
}
_TOTAL = Text("Total")
_NO_ROOMS = Text("No room counts for these days.")


class _NamedFigures(NamedTuple):
    name: str
    """A group's own name, or a `Text` for a sum of groups."""
    figures: PeriodFigures


@dataclass(frozen=True)
class AnswerFormat:
    today: date
    lists_groups: bool = True
    group_filter: GroupFilter = field(default_factory=GroupFilter)
    """The groups that were asked about."""
    applied_filter: GroupFilter = field(default_factory=GroupFilter)
    """The groups that the periods are already narrowed to, as in "Ctrip by day"."""
    options: DisplayOptions = field(default_factory=DisplayOptions)
    ranks_hotels: bool = False
    compares_groups: bool = False
    """Whether two groups are set against each other, rather than added up."""

    def period(self, period: Period) -> Iterator[Text]:
        """One property in one period."""
        yield Text(
            "{property}, arrivals of {days} ({versions}):",
            property=_narrowed(period.property, self.applied_filter),
            days=str(days_of(period)),
            versions=_versions(period),
        )
        if not self.ranks_hotels:
            # "Was Ctrip the best?" names one group, and is answered by ranking them all.
            everything = [_NamedFigures(group.name, group) for group in period.groups]
            names_one = len(self.group_filter.only) == 1
            yield from self._rankings(everything if names_one else self._groups(period))
        yield from self._listing(period)
        if period.by == "business_date" and len(period.days) > 1:
            yield from (_daily_average(total, len(period.days)) for total in period.totals)
        yield from self._caveats(period)

    def combined(self, hotels: Sequence[Period]) -> Iterator[Text]:
        """The sum of several properties in one period."""
        totals = [
            _NamedFigures(hotel.property, total)
            for hotel in hotels
            for total in self.group_filter.totals(hotel)
        ]
        subject = Text("These {count} hotels", count=len(hotels))
        yield Text(
            "{property} together, {days}:",
            property=_narrowed(subject, self.group_filter or self.applied_filter),
            days=str(days_of(hotels[0])),
        )
        if self.ranks_hotels:
            yield from self._rankings(totals)
        for items in _by_currency(totals):
            yield self._figures(_TOTAL, add_up([item.figures for item in items]))
        if not totals:
            yield _NO_ROOMS

    def change(self, earlier: Period, later: Period) -> Iterator[Text]:
        """How one property's figures differ between two periods."""
        yield Text(
            "{property}, {later} against {earlier}:",
            property=_narrowed(later.property, self.applied_filter),
            later=str(days_of(later)),
            earlier=str(days_of(earlier)),
        )
        before = {(name, figures.currency): figures for name, figures in self._items(earlier)}
        for name, figures in self._items(later):
            if old := before.get((name, figures.currency)):
                yield _bullet(_differences(name, old, figures))
        totals = {total.currency: total for total in earlier.totals}
        for total in later.totals:
            if old := totals.get(total.currency):
                yield _differences(self._total_label(), old, total)
        if len(earlier.days) != len(later.days):
            yield Text(
                "The periods have {later} and {earlier} committed days, so their sums are not "
                "like for like.",
                later=len(later.days),
                earlier=len(earlier.days),
            )

    def _listing(self, period: Period) -> Iterator[Text]:
        """The groups, remarks on them, and the totals. Several groups make a table."""
        rows = [self._row(name, figures, period) for name, figures in self._items(period)]
        present = {group.name for group in period.groups}
        remarks = [*self._comparison(period)] + [
            _bullet(Text("{name}: no rooms under that name", name=name))
            for name in (*self.group_filter.only, *self.group_filter.but)
            if name not in present
        ]
        label = self._total_label()
        totals = [FigureRow(label, total, self._figures(label, total)) for total in period.totals]
        if 1 < len(rows) <= _MAX_TABLE_ROWS:
            rows, totals = (rows, totals) if remarks else (rows + totals, [])
            yield figure_table(period.by, rows, gross=self.options.gross)
        else:
            yield from (row.line for row in rows)
        yield from remarks
        yield from (total.line for total in totals)

    def _total_label(self) -> Text:
        return Text("The whole hotel") if self.group_filter else _TOTAL

    def _groups(self, period: Period) -> list[_NamedFigures]:
        if not (self.lists_groups or self.group_filter.only):
            return []
        groups = self.group_filter.groups(period)
        if period.by != "business_date":
            metric = self.options.ranked_by[0] if self.options.extremes else "revenue"
            sign = 1 if self.options.extremes == ("lowest",) else -1
            groups.sort(key=lambda group: (group.currency, sign * (getattr(group, metric) or 0)))
        return [_NamedFigures(group.name, group) for group in groups]

    def _items(self, period: Period) -> list[_NamedFigures]:
        """The groups to list, and their sum if the question picks out several."""
        chosen, groups = self.group_filter, self._groups(period)
        if chosen.agencies:
            return groups + self._agency_totals(period)
        if len(chosen.only) > (2 if self.compares_groups else 1) or (chosen and not chosen.only):
            return groups + [_NamedFigures(chosen.label(), t) for t in chosen.totals(period)]
        return groups

    def _agency_totals(self, period: Period) -> list[_NamedFigures]:
        totals = GroupFilter(only=self.group_filter.agencies).totals(period)
        return [_NamedFigures(Text("All OTAs"), total) for total in totals]

    def _comparison(self, period: Period) -> Iterator[Text]:
        if not (self.compares_groups and self.group_filter.only):
            return
        sides = [i for i in self._items(period) if i.name not in self.group_filter.agencies]
        if len({side.name for side in sides}) == 2:
            for one, *others in _by_currency(sides):
                for other in others:
                    name = Text("{one} against {other}", one=one.name, other=other.name)
                    yield _differences(name, other.figures, one.figures)

    def _figures(self, name: str, figures: PeriodFigures) -> Text:
        line = Text(
            "{name}: ARR {arr:number} {currency}, revenue {revenue:number}, {nights}, {rooms}",
            name=name,
            arr=figures.arr,
            currency=figures.currency,
            revenue=figures.revenue,
            nights=Text.plural(
                "{count:number} room night", "{count:number} room nights", count=figures.room_nights
            ),
            rooms=Text.plural(
                "{count:number} room sold", "{count:number} rooms sold", count=figures.rooms_sold
            ),
        )
        if not self.options.gross:
            return line
        return Text(
            "{figures}; at OPERA's rates, ARR {arr:number} and revenue {revenue:number}, a "
            "difference of {difference:number}",
            figures=line,
            arr=figures.opera_arr,
            revenue=figures.opera_revenue,
            difference=figures.opera_revenue - figures.revenue,
        )

    def _row(self, name: str, figures: PeriodFigures, period: Period) -> FigureRow:
        line = self._figures(name, figures)
        if shares := self._shares(name, figures, period):
            line = Text(
                "{figures}; {revenue}% of the hotel's revenue, {room_nights}% of room nights",
                figures=line,
                revenue=shares.revenue,
                room_nights=shares.room_nights,
            )
            if (share := shares.agency_revenue) is not None:
                line = Text("{figures}; {share}% of the OTAs' revenue", figures=line, share=share)
        return FigureRow(name, figures, _bullet(line), shares)

    def _shares(self, name: str, figures: PeriodFigures, period: Period) -> Shares | None:
        total = next(total for total in period.totals if total.currency == figures.currency)
        if not (self.options.shares and total.revenue and total.room_nights):
            return None
        totals = self._agency_totals(period) if name in self.group_filter.agencies else ()
        agencies = next((t.revenue for _, t in totals if t.currency == figures.currency), None)
        return Shares(
            percent(figures.revenue, total.revenue),
            percent(figures.room_nights, total.room_nights),
            percent(figures.revenue, agencies) if agencies else None,
        )

    def _rankings(self, among: Sequence[_NamedFigures]) -> Iterator[Text]:
        """Each currency is ranked apart, since amounts in two can't be compared."""
        wanted = product(_by_currency(among), self.options.extremes, self.options.ranked_by)
        for items, extreme, metric in wanted:
            if ranking := _ranking(items, extreme, metric):
                yield ranking

    def _caveats(self, period: Period) -> Iterator[Text]:
        if not period.totals:
            yield _NO_ROOMS
        if missing := missing_ranges(period, self.today):
            yield not_counted(missing)
        if provisional := date_ranges(day.business_date for day in period.days if day.provisional):
            yield Text("Provisional, as some guests had not arrived yet: {days}.", days=provisional)
        yield from (warning.detail for warning in period.warnings)


def _bullet(item: Text) -> Text:
    return Text("- {item}", item=item)


def _narrowed(subject: str, to: GroupFilter) -> str:
    return Text("{subject} ({groups})", subject=subject, groups=to.label()) if to else subject


def _versions(period: Period) -> Text | list[Text]:
    if period.first == period.last:
        return Text("version {number}", number=period.days[0].version_no)
    if len(period.days) > _MAX_LISTED_VERSIONS:
        return Text("the current versions of {count} days, each cited", count=len(period.days))
    return [
        Text("{day} version {number}", day=day.business_date, number=day.version_no)
        for day in period.days
    ]


def _daily_average(total: PeriodFigures, days: int) -> Text:
    return Text(
        "A day's average, over {days} days: revenue {revenue:number} {currency}, "
        "{room_nights:number} room nights, {rooms_sold:number} rooms sold",
        days=days,
        currency=total.currency,
        revenue=average(total.revenue, days),
        room_nights=average(total.room_nights, days),
        rooms_sold=average(total.rooms_sold, days),
    )


def _ranking(items: Sequence[_NamedFigures], extreme: Extreme, metric: Metric) -> Text | None:
    values = {name: v for name, figures in items if (v := getattr(figures, metric)) is not None}
    if not values:
        return None
    value = (max if extreme == "highest" else min)(values.values())
    params = {
        "metric": _METRICS[metric],
        "names": [name for name in values if values[name] == value],
        "value": value,
        "unit": f" {items[0].figures.currency}" if isinstance(value, Decimal) else "",
    }
    if extreme == "highest":
        return Text("Highest {metric}: {names}, with {value:number}{unit}.", **params)
    return Text("Lowest {metric}: {names}, with {value:number}{unit}.", **params)


def _differences(name: str, old: PeriodFigures, new: PeriodFigures) -> Text:
    changes = [
        _difference(label, getattr(old, metric), getattr(new, metric))
        for metric, label in _METRICS.items()
        if None not in (getattr(old, metric), getattr(new, metric))
    ]
    return Text("{name} ({currency}): {changes}", name=name, currency=new.currency, changes=changes)


def _difference(metric: Text, before: Decimal, after: Decimal) -> Text:
    amount = after - before
    sign = "+" if amount >= 0 else ""
    change = Text("{metric} {sign}{amount:number}", metric=metric, sign=sign, amount=amount)
    if not before:
        return change
    relative = f"{percent(amount, before):+}"
    return Text("{change} ({percent}%)", change=change, percent=relative)


def _by_currency(items: Iterable[_NamedFigures]) -> Iterable[list[_NamedFigures]]:
    grouped: dict[str, list[_NamedFigures]] = {}
    for item in items:
        grouped.setdefault(item.figures.currency, []).append(item)
    return grouped.values()
