"""The day on which a snapshot's books stood. The file itself does not say."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from arr_ingest.processor.containers.refusals import refusal
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.snapshots import MAX_NIGHTS, Night
from counterfoil_contracts.i18n import Text

_DAY = timedelta(1)
_CHECK_DATES = Text("Check as_of and the report's dates.")
MAX_DAYS_AHEAD = 180  # less than a year, so that a mistyped year is refused


def date_snapshot(
    nights: Sequence[Night], given: date | None, today: date
) -> tuple[date, list[Notice]]:
    """The `as_of`, and the warnings about it. `nights` are in order."""
    after_history = max((night.night + _DAY for night in nights if night.history), default=None)
    as_of = given or after_history or min(nights[0].night, today)
    if (as_of - today).days > MAX_DAYS_AHEAD:
        cause = Text(
            "The snapshot would be as of {as_of}, and today is {today}. It would hide every "
            "forecast until then.",
            as_of=as_of,
            today=today,
        )
        raise refusal("as_of_in_future", cause, _CHECK_DATES)
    if (nights[0].night - as_of).days > MAX_NIGHTS:
        cause = Text(
            "The snapshot would be as of {as_of}, years before its first night, {night}.",
            as_of=as_of,
            night=nights[0].night,
        )
        raise refusal("as_of_too_early", cause, _CHECK_DATES)
    warnings = _warnings(nights, as_of, today, assumed=not (given or after_history))
    return as_of, [Notice(code=code, detail=text, values=(str(as_of),)) for code, text in warnings]


def _warnings(
    nights: Sequence[Night], as_of: date, today: date, *, assumed: bool
) -> Iterator[tuple[str, Text]]:
    if assumed:
        detail = Text(
            "The file has no history and came with no as_of, so it is taken as of {as_of}. "
            "If it was made on another day, erase that snapshot and send the file with its as_of.",
            as_of=as_of,
        )
        yield "as_of_assumed", detail
    if later := [night.night for night in nights if night.history and night.night >= as_of]:
        detail = Text(
            "The snapshot is as of {as_of}, but has history up to {night}, so its file was made "
            "later. Pickup and pace may be wrong. Erase it, and send the file without as_of.",
            as_of=as_of,
            night=later[-1],
        )
        yield "as_of_contradicted", detail
    # Last night is still a forecast until the night audit has run.
    elif past := [n.night for n in nights if not n.history and n.night < as_of - _DAY]:
        detail = Text(
            "The snapshot is as of {as_of}, but its forecast begins on {night}, so its file was "
            "made earlier. It may hide newer books. Erase it, and send the file with its own date.",
            as_of=as_of,
            night=past[0],
        )
        yield "as_of_contradicted", detail
    if as_of > today + _DAY:  # a night audit may run before midnight
        detail = Text(
            "The snapshot is as of {as_of}, which was still ahead when it was sent. It hides "
            "every forecast made before that day. If the date is wrong, erase the snapshot.",
            as_of=as_of,
        )
        yield "as_of_ahead", detail
