"""The flash in a few lines, for an answer or a notification."""

from collections.abc import Iterator

from counterfoil_contracts.arr_ingest.figure_labels import KINDS, format_value
from counterfoil_contracts.arr_ingest.figures import Metric
from counterfoil_contracts.arr_ingest.flash import ComparisonName, Flash, FlashPeriod, PeriodName
from counterfoil_contracts.i18n import Text
from counterfoil_flash.labels import PERIODS, change_of, metric_label

_SHOWN: dict[PeriodName, tuple[Metric, ...]] = {
    "last_night": ("occupancy", "adr", "revpar"),
    "month_to_date": ("occupancy", "room_revenue"),
    "next_30": ("occupancy", "rooms_occupied"),
    "next_90": ("occupancy", "rooms_occupied"),
    "arrivals_yesterday": ("rooms_sold", "arr", "revenue"),
    "arrivals_month_to_date": ("rooms_sold", "arr", "revenue"),
}


def headlines(flash: Flash, max_hotels: int = 5) -> Text:
    """With more hotels than that, the lines are of the totals."""
    return Text.lines(_of_hotels(flash) if len(flash.hotels) <= max_hotels else _of_totals(flash))


def _of_hotels(flash: Flash) -> Iterator[Text]:
    for hotel in flash.hotels:
        yield Text("{name}, morning of {day:date}", name=hotel.name, day=hotel.day)
        lines = [*(warning.detail for warning in hotel.warnings), *_lines(hotel.periods)]
        yield Text("{items:bullets}", items=lines)


def _of_totals(flash: Flash) -> Iterator[Text]:
    for total in flash.totals:
        name = Text("Hotels in {currency}", currency=total.currency)
        yield Text("{name}, morning of {day:date}", name=name, day=total.day)
        lines = [
            _of_some(line, len(total.counted[period.name]), len(total.properties))
            for period in total.periods
            for line in _lines((period,))
        ]
        yield Text("{items:bullets}", items=lines)
    if names := [hotel.name for hotel in flash.hotels if hotel.warnings]:
        yield Text("The flash warns of missing, old or doubtful data for {names}.", names=names)


def _lines(periods: tuple[FlashPeriod, ...]) -> Iterator[Text]:
    for period in periods:
        if metrics := _SHOWN.get(period.name):
            label = _of_days(PERIODS[period.name], period.days_counted, period.days)
            if period.old_books:
                label = Text("{text} (as of {day:date})", text=label, day=period.old_books)
            *figures, last = (_figure(period, metric) for metric in metrics)
            if changes := [_change(period, name, metrics[-1]) for name in period.comparisons]:
                last = Text("{figure} ({changes:clauses})", figure=last, changes=changes)
            yield Text("{label}: {value}", label=label, value=[*figures, last])


def _figure(period: FlashPeriod, metric: Metric) -> Text:
    value = format_value(metric, getattr(period.figures, metric))
    unit = f" {period.currency}" if KINDS[metric] == "money" else ""
    return Text("{metric} {value}", metric=metric_label(period, metric), value=value + unit)


def _change(period: FlashPeriod, name: ComparisonName, metric: Metric) -> Text:
    """It is of the figure that it follows."""
    comparison = period.comparisons[name]
    change = change_of(comparison, metric, absolute=name.startswith("pickup"))
    match name:
        case "last_year":
            said = Text("{change} vs last year", change=change)
        case "budget":
            said = Text("{change} vs budget", change=change)
        case "pace":
            said = Text("{change} vs the same time last year", change=change)
        case _:
            said = Text("{change} since {day:date}", change=change, day=comparison.as_of)
    return _of_days(said, comparison.days_counted, period.days_counted)


def _of_days(text: Text, count: int, of: int) -> Text:
    return (
        text
        if count == of
        else Text("{text} ({count} of {of} days)", text=text, count=count, of=of)
    )


def _of_some(text: Text, count: int, of: int) -> Text:
    return (
        text
        if count == of
        else Text("{text} ({count} of {of} hotels)", text=text, count=count, of=of)
    )
