"""What an answer says around its figures: how it was read, what to beware of, and its sources."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from counterfoil_contracts.arr_ingest.figure_labels import BASES, COMPARISONS, DIMENSIONS, METRICS
from counterfoil_contracts.arr_ingest.figures import Dimension, SourceVersion, report_of
from counterfoil_contracts.i18n import Text
from counterfoil_text.calendar import Days
from skills.hotel.figure_tools import Figures, Gap
from skills.hotel.questions.lines import Table
from skills.hotel.questions.plan import Plan
from skills.hotel.replies import MAX_LISTED_PROPERTIES, not_counted

_MAX_CITED, _MAX_GAPS = 3, 8

BREAKDOWNS: dict[Dimension, Text] = {
    **{name: Text("by {dimension}", dimension=label) for name, label in DIMENSIONS.items()},
    "day": Text("by day"),
    "weekday": Text("by day of the week"),
    "week": Text("by week"),
    "month": Text("by month"),
}


def reading(plan: Plan, table: Table) -> Text:
    """Such as "LON; Occupancy; 2026-03-05; By night of stay"."""
    hotels: list[str] = [hotel.property for hotel in plan.hotels]
    if len(hotels) > MAX_LISTED_PROPERTIES:
        hotels = [Text("{count} hotels", count=len(hotels))]
    parts: list[Sequence[str]] = [
        hotels,
        [METRICS[metric] for metric in plan.metrics],
        [selection.words for selection in plan.layout.selections],
        [BREAKDOWNS[name] for name in plan.layout.by if name != "property"],
        [str(days) for days in table.section.periods],
        [*_comparison(plan, table)],
        *([basis] for basis in _bases(plan)),
    ]
    return Text.clauses(Text("{names}", names=part) for part in parts if part)


def _comparison(plan: Plan, table: Table) -> Iterator[Text]:
    compare, result = table.section.compare, table.results[0]
    if as_of := plan.question.as_of:
        yield Text("as the books stood on {day}", day=as_of)
    elif "books" in plan.question.options and not compare:
        yield Text("on the books")
    if compare == "pickup":
        yield Text("pickup since {day}", day=result.compared_as_of)
    elif compare == "pace":
        days = str(result.compared_with)
        yield Text("pace against {days} as it stood on {day}", days=days, day=result.compared_as_of)
    elif compare == "budget":
        yield Text("against {other}", other=COMPARISONS[compare])
    elif result.compared_with:
        yield Text("against {other}", other=str(result.compared_with))


def _bases(plan: Plan) -> Iterator[Text]:
    if not plan.reads("arrivals"):
        yield BASES["stay"]
    elif not plan.reads("history_forecast") or plan.basis == "stay":
        yield BASES[plan.basis]
    else:
        from_arrivals = [
            METRICS[metric] for metric in plan.metrics if report_of(metric) == "arrivals"
        ]
        yield BASES["stay"]
        yield Text("{metrics}: {basis}", metrics=from_arrivals, basis=BASES[plan.basis])


def definitions(plan: Plan, *, weekend: bool) -> Iterator[Text]:
    """Where a word of the question could have meant something else."""
    question, metrics = plan.question, plan.metrics
    if "adr" in question.measures and "adr" not in metrics:
        yield Text(
            "This is ARR, the booked rate in the arrivals. ADR comes from History and Forecast, "
            "and only for the whole hotel."
        )
    if weekend or any(choice.name in ("weekend", "midweek") for choice in question.choices):
        yield Text("A weekend is the nights of Friday and Saturday.")
    if "cancellations" in metrics:
        yield Text(
            "Cancellations are counted by the day they were to arrive, not the day they were made."
        )
    if "bookings" in question.measures and "rooms_sold" in metrics:
        yield Text("Bookings are counted in rooms, and not by the day they were made.")
    if {"room_nights", "rooms_sold"} <= {*metrics} and "rooms_sold" in question.measures:
        yield Text("Rooms sold counts each room once. Room nights counts each of its nights.")
    if "room_nights" in question.measures and "room_nights" not in metrics:
        yield Text("Room nights are the rooms occupied, added up night by night.")
    if whole := plan.layout.share_of:
        yield Text("Shares are of: {whole}.", whole=[selection.words for selection in whole])
    for selection in plan.layout.selections:
        if isinstance(selection.label, Text) and selection.filter.dimension == "channel":
            yield Text(
                "{name} are these channels: {channels}.",
                name=selection.label,
                channels=selection.filter.values,
            )
        if selection.lacking:
            yield Text(
                "There is nothing called {name} at {hotels}.",
                hotels=selection.lacking,
                name=selection.label,
            )


def cautions(plan: Plan, tables: Sequence[Table]) -> Iterator[Text]:
    results = [result for table in tables for result in table.results]
    yield from _on_the_books(plan, tables)
    if missing := _listed(plan, (gap for result in results for gap in result.missing)):
        yield not_counted(missing)
    other = [gap for result in results for gap in result.compared_missing]
    if unbudgeted := _listed(plan, (gap for gap in other if gap.report == "budget")):
        yield Text("There is no budget for {days}.", days=unbudgeted)
    if missing := _listed(plan, (gap for gap in other if gap.report != "budget")):
        yield Text("Missing from what it is compared with: {days}.", days=missing)
    for table in tables:
        if (against := table.section.against) and table.results[0].compared_with:
            yield from _unlike(table.section.periods[0], against, table.results[0])
        yield from _unfinished(table, plan.today)
    warnings = (warning.detail for result in results for warning in result.warnings)
    yield from dict.fromkeys(warnings)


def _on_the_books(plan: Plan, tables: Sequence[Table]) -> Iterator[Text]:
    rows = (row for table in tables for result in table.results for row in result.totals)
    if any(row.forecast_nights for row in rows):
        periods = [days for table in tables for days in table.section.periods]
        first = plan.question.as_of or plan.today
        if all(days.first >= first for days in periods):
            yield Text("These nights are on the books, and may still change.")
        elif any(days.last >= first for days in periods):
            yield Text("The nights from {day} are on the books, and may still change.", day=first)


def _unfinished(table: Table, today: date) -> Iterator[Text]:
    """Unless it is a pace, the books of one period are set against all that another achieved."""
    ours, theirs = table.section.periods[0], table.results[0].compared_with
    is_final = table.section.compare not in ("pace", "pickup", "budget")
    if theirs and is_final and theirs.last < today < ours.last:
        yield Text(
            "This is not like for like: {ours} is still selling, and {theirs} is over. Ask for "
            "the pace, or for the days so far.",
            ours=str(ours),
            theirs=str(theirs),
        )


def _unlike(ours: Days, theirs: Days, result: Figures) -> Iterator[Text]:
    if result.missing or result.compared_missing:
        yield Text("Days are missing, so the sums are not like for like.")
    elif ours.count != theirs.count:
        yield Text(
            "The periods have {ours} and {theirs} days.", ours=ours.count, theirs=theirs.count
        )


def _listed(plan: Plan, gaps: Iterable[Gap]) -> list[str]:
    """Arrivals that have not come yet are not missing, unless the question looks ahead."""
    looks_ahead = plan.question.is_of_the_books or plan.sections[0].periods[0].first > plan.today
    listed = []
    for gap in gaps:
        last = gap.last if looks_ahead or gap.report != "arrivals" else min(gap.last, plan.today)
        if gap.first <= last:
            days = str(Days(first=gap.first, last=last))
            listed.append(f"{gap.property} {days}" if len(plan.hotels) > 1 else days)
    listed = [*dict.fromkeys(listed)]
    return [*listed[:_MAX_GAPS], "…"] if len(listed) > _MAX_GAPS else listed


def sources(versions: Sequence[SourceVersion], cited: int) -> Iterator[Text]:
    """In short, since the citations name each version. A query lists them only if they are few."""
    if len(versions) < cited:
        yield Text("Sources: {count} files, listed in the citations.", count=cited)
    elif versions:
        reports = {version.report for version in versions}
        labels = [_source([v for v in versions if v.report == each]) for each in sorted(reports)]
        yield Text("Sources: {labels:clauses}.", labels=labels)


def _source(versions: Sequence[SourceVersion]) -> Text:
    one, days = versions[0], sorted({version.day for version in versions})
    when = [*map(str, days)] if len(days) <= _MAX_CITED else [f"{days[0]} – {days[-1]}"]
    label = (
        Text("arrivals of {days}", days=when)
        if one.report == "arrivals"
        else Text("History and Forecast of {days}", days=when)
    )
    if len(versions) > 1:
        return label
    return Text("{source}, version {number}", source=label, number=one.version_no)


def no_data(plan: Plan) -> Iterator[Text]:
    days = [str(days) for section in plan.sections for days in section.periods]
    yield Text("There are no figures for {days}.", days=[*dict.fromkeys(days)])
    for hotel in plan.hotels[:_MAX_CITED]:
        if plan.reads("arrivals") and hotel.first_day:
            yield Text(
                "{property} has arrivals from {first} to {last}.",
                property=hotel.property,
                first=hotel.first_day,
                last=hotel.last_day,
            )
        if plan.reads("history_forecast") and hotel.first_night:
            yield Text(
                "{property} has History and Forecast from {first} to {last}.",
                property=hotel.property,
                first=hotel.first_night,
                last=hotel.last_night,
            )
