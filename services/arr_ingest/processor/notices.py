"""The warnings about a day and the notices about a job."""

from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.i18n import Text

_MAX_VALUES, _MAX_SHOWN = 50, 10


def notice(code: str, values: list[str]) -> Notice:
    shown = ", ".join(values[:_MAX_SHOWN]) + (", …" if len(values) > _MAX_SHOWN else "")
    detail = _detail(code, len(values), shown)
    return Notice(code=code, detail=detail, count=len(values), values=tuple(values[:_MAX_VALUES]))


def _detail(code: str, count: int, shown: str) -> Text:
    match code:
        case "provisional":
            return Text(
                "Provisional. Guests who had not arrived when the file was made: {count}.",
                count=count,
            )
        case "sold_at_zero":
            return Text("Sold at a rate of zero ({count}): {values}.", count=count, values=shown)
        case "several_rooms":
            return Text(
                "Reservations of several rooms, whose rate is taken as per room ({count}): "
                "{values}.",
                count=count,
                values=shown,
            )
        case "excluded_rate_codes":
            return Text(
                "Rate codes left out, as the rules don't list them: {values}.", values=shown
            )
        case "default_channel_companies":
            return Text("Companies that fell to the default channel: {values}.", values=shown)
        case "tie_out":
            return Text("OPERA's own totals differ from the rows: {values}.", values=shown)
        case "on_two_days":
            return Text(
                "Bookings that stand on two days ({count}): {values}. A period counts each on "
                "the second day only. Export the first day again.",
                count=count,
                values=shown,
            )
        case "room_overlap":
            return Text(
                "Sharers whose room overlaps that of a sharer who arrives on another day "
                "({count}): {values}. Each day counts its own rows, so check that no room "
                "counts twice.",
                count=count,
                values=shown,
            )
        case "room_not_found":
            return Text(
                "Companions at no rate, whose room no committed day has for their whole stay "
                "({count}): {values}. They count as no room. Check that the room's own arrival "
                "is in.",
                count=count,
                values=shown,
            )
        case "no_rows":
            return Text("The file has no rows of this day, so it counts as a day without arrivals.")
        case "empty_days":
            return Text("No rows in the file, so committed as empty: {values}.", values=shown)
        case "has_arrivals":
            return Text(
                "No rows in the file, but left alone, since guests have arrived: {values}. "
                "Check the export.",
                values=shown,
            )
        case "corrected_since":
            return Text(
                "Left alone, since they were corrected after this file first came: {values}. To"
                " replace one, send the file with that business date.",
                values=shown,
            )
        case "other_days":
            return Text("The file also holds days that were not asked for: {values}.", values=shown)
        case "not_current":
            return Text(
                "Kept, but not current: {values}. Restore a version to use its figures.",
                values=shown,
            )
        case "day_erased":
            return Text(
                "Erased, and not brought back: {values}. To bring one back, upload a file that "
                "has its rows, with that business date.",
                values=shown,
            )
        case "as_of_ignored":
            return Text("Arrivals are dated by their rows, so as_of was not used.")
        case "business_date_ignored":
            return Text(
                "A History and Forecast is dated by as_of, so business_date was not used. This "
                "one is as of {values}.",
                values=shown,
            )
        case "repeated_nights":
            return Text(
                "Nights that the file has more than once ({count}): {values}. Each counts once, "
                "and history wins over a forecast.",
                count=count,
                values=shown,
            )
        case "empty_figures":
            return Text(
                "The file leaves these empty on some nights, so their sums lack those nights: "
                "{values}.",
                values=shown,
            )
        case "snapshot_erased":
            return Text("Its snapshot was erased. To bring it back, send the file again.")
    raise KeyError(code)
