"""Parts of a reply that several answers share, including the report skill's."""

from collections.abc import Iterable, Sequence
from datetime import date

from counterfoil_contracts.arr_ingest.figures import SourceVersion
from counterfoil_contracts.arr_ingest.periods import Period
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Citation
from counterfoil_text.calendar import in_stretches

MAX_LISTED_PROPERTIES = 20
_MAX_ANSWER_CHARACTERS = 13_000  # a run cuts an answer at 16,000, and the ending must fit

NO_PROPERTY = Text(
    "No day has been committed yet for a property that you may see. Send an OPERA export first."
)


def join_lines(lines: Iterable[str], ending: Iterable[str] = ()) -> Text:
    """Keeps blank lines, and stops reading `lines` once there is more than a run can show.

    A year by day for many hotels has thousands of lines, and each takes time to word.
    """
    kept: list[str] = []
    length = 0
    for line in lines:
        if length > _MAX_ANSWER_CHARACTERS:
            kept.append(Text("The rest is left out. Ask about less at once."))
            break
        kept.append(line)
        length += len(line)
    return Text("{lines:lines}", lines=[*kept, *ending])


def date_ranges(days: Iterable[date]) -> list[str]:
    return [str(stretch) for stretch in in_stretches(days)]


def missing_ranges(period: Period, today: date) -> list[str]:
    """A day that has not come yet is not missing."""
    return date_ranges(day for day in period.missing_days if day <= today)


def not_counted(ranges: Sequence[str]) -> Text:
    return Text("Missing, and so not counted: {days}.", days=ranges)


def missing_day_notes(periods: Iterable[Period], today: date) -> list[Text]:
    return [
        Text("{property}: {note}", property=period.property, note=not_counted(missing))
        for period in periods
        if (missing := missing_ranges(period, today))
    ]


def no_data(properties: Sequence[str], ranges: Sequence[str]) -> Text:
    return Text(
        "{properties} has no committed data for {days}.", properties=properties, days=ranges
    )


def citations_of(periods: Iterable[Period]) -> tuple[Citation, ...]:
    cited = {
        day.daily_version_id: Citation.of(
            day.origin, property=period.property, **day.model_dump(mode="json", exclude={"origin"})
        )
        for period in periods
        for day in period.days
    }
    return tuple(cited.values())


def cite(origins: Iterable[Origin], versions: Iterable[SourceVersion]) -> tuple[Citation, ...]:
    """A day of arrivals among `versions` is cited with its fields, as by `citations_of`."""
    cited = {origin.receipt_id: Citation.of(origin) for origin in origins}
    for version in versions:
        fields = version.model_dump(mode="json", include={"property", "version_no", "provisional"})
        if version.report == "arrivals":
            fields |= {"business_date": str(version.day), "daily_version_id": version.id}
        cited[version.origin.receipt_id] = Citation.of(version.origin, **fields)
    return tuple(cited.values())
