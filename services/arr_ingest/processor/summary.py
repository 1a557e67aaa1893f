"""A day's figures and warnings."""

from collections import Counter, defaultdict
from collections.abc import Callable
from decimal import Decimal
from operator import attrgetter

from arr_ingest.processor import PROCESSOR_VERSION
from arr_ingest.processor.money import average, rounded
from arr_ingest.processor.notices import notice
from arr_ingest.processor.records import ARRIVED, NOT_COMING, ZERO, ReservationRecord
from counterfoil_contracts.arr_ingest.days import (
    Breakdown,
    ChannelFigures,
    DayKey,
    DaySummary,
    Figures,
    Notice,
    Outcomes,
    TieOut,
)
from counterfoil_contracts.arr_ingest.rules import RuleSet


def summarise(
    day: DayKey,
    records: list[ReservationRecord],
    rules: RuleSet,
    *,
    source_sha256: str,
    tie_out: tuple[TieOut, ...],
) -> DaySummary:
    rooms = [record for record in records if record.channel is not None]
    by_code = _warning_values(records, rooms, rules) | {
        "no_rows": [] if records else [str(day)],
        "tie_out": [
            f"{t.field} {t.stated} ≠ {t.counted}"
            for t in tie_out
            if t.stated not in (None, t.counted)
        ],
    }
    warnings: list[Notice] = [
        notice(code, sorted(found)) for code, found in by_code.items() if found
    ]
    return DaySummary(
        **dict(day),
        **dict(breakdown(rooms, attrgetter("revenue"))),
        opera=breakdown(rooms, attrgetter("opera_revenue")),
        record_count=len(records),
        outcomes=Outcomes(**Counter(str(record.outcome) for record in records)),
        provisional=bool(by_code["provisional"]),
        warnings=tuple(warnings),
        tie_out=tie_out,
        source_sha256=source_sha256,
        rule_set_sha256=rules.sha256(),
        processor_version=PROCESSOR_VERSION,
    )


def _warning_values(
    records: list[ReservationRecord], rooms: list[ReservationRecord], rules: RuleSet
) -> dict[str, list[str]]:
    guests = (r for r in records if r.outcome not in ("excluded", "duplicate"))
    expected = (r for r in guests if r.status.upper() not in (*ARRIVED, *NOT_COMING))
    unmatched = (r for r in rooms if r.channel == rules.default_channel)
    return {
        "provisional": [r.confirmation_no for r in expected],
        "sold_at_zero": [r.confirmation_no for r in rooms if r.price == 0 and r.rooms],
        "several_rooms": [r.confirmation_no for r in rooms if r.rooms > 1],
        "excluded_rate_codes": list({r.rate_code for r in records if r.reason == "rate_code"}),
        "default_channel_companies": list({name for r in unmatched for name in r.companies}),
    }


def breakdown(
    rooms: list[ReservationRecord], revenue: Callable[[ReservationRecord], Decimal]
) -> Breakdown:
    by_currency: defaultdict[str, list[ReservationRecord]] = defaultdict(list)
    by_channel: defaultdict[tuple[str, str], list[ReservationRecord]] = defaultdict(list)
    for record in rooms:
        by_currency[record.currency].append(record)
        by_channel[record.channel or "", record.currency].append(record)
    return Breakdown(
        totals=tuple(_figures(by_currency[currency], revenue) for currency in sorted(by_currency)),
        channels=tuple(
            ChannelFigures(channel=key[0], **dict(_figures(by_channel[key], revenue)))
            for key in sorted(by_channel)
        ),
    )


def _figures(
    rooms: list[ReservationRecord], revenue: Callable[[ReservationRecord], Decimal]
) -> Figures:
    currency = rooms[0].currency
    room_nights = sum(record.room_nights for record in rooms)
    total = rounded(sum(map(revenue, rooms), ZERO), currency)
    return Figures(
        currency=currency,
        rooms=sum(record.rooms for record in rooms),
        rooms_sold=sum(record.rooms for record in rooms if record.outcome == "sold"),
        room_nights=room_nights,
        revenue=total,
        arr=average(total, room_nights, currency),
    )
