"""The business rules: each row of a property's day gets exactly one outcome, with its reason."""

from arr_ingest.processor.errors import BadRow
from arr_ingest.processor.fields import explain_value
from arr_ingest.processor.money import rounded
from arr_ingest.processor.pricing import sell
from arr_ingest.processor.records import FREE, SOURCE_TAGS, ReservationRecord
from arr_ingest.processor.rules import channel_of, first_match
from arr_ingest.processor.shared_rooms import Room, rooms_of
from counterfoil_contracts.arr_ingest.rules import RuleSet, code_in
from counterfoil_contracts.i18n import Text


def decide(day: list[ReservationRecord], rules: RuleSet) -> list[BadRow]:
    """Sets each record's outcome and figures, and returns the rows that fail the day."""
    bad_rows: list[BadRow] = []
    distinct = _without_duplicates(day, bad_rows)
    for record in distinct:
        _exclude(record, rules)
    rooms = rooms_of(record for record in distinct if record.outcome != "excluded")
    return bad_rows + [bad for room in rooms if (bad := _price_room(room, rules))]


def _without_duplicates(
    day: list[ReservationRecord], bad_rows: list[BadRow]
) -> list[ReservationRecord]:
    firsts: dict[str, ReservationRecord] = {}
    for record in day:
        if (first := firsts.setdefault(record.reservation_id, record)) is record:
            continue
        record.set_outcome("duplicate", "repeated_id", str(first.row_no))
        if tags := {t for n, t in SOURCE_TAGS.items() if getattr(first, n) != getattr(record, n)}:
            problem = Text(
                "it has the RESV_NAME_ID of row {row}, but differs in {fields}. "
                "Export the day again.",
                row=first.row_no,
                fields=sorted(tags),
            )
            id = record.reservation_id
            bad_rows.append(_bad_row(record, "conflicting_duplicate", "RESV_NAME_ID", id, problem))
    return list(firsts.values())


def _exclude(record: ReservationRecord, rules: RuleSet) -> None:
    if code_in(record.status, rules.exclude_statuses):
        record.set_outcome("excluded", "status", record.status)
    elif code_in(record.room_type, rules.pseudo_room_types):
        record.set_outcome("excluded", "pseudo_room", record.room_type)
    elif not code_in(record.rate_code, rules.rate_codes):
        record.set_outcome("excluded", "rate_code", record.rate_code)


def _price_room(room: Room, rules: RuleSet) -> BadRow | None:
    """Gives a room its channel, and zeroes or sells it."""
    holder = room[0]
    channel = channel_of(holder, rules)
    holder.channel = channel.name if channel else rules.default_channel
    if not holder.currency:
        problem = explain_value("CURRENCY_CODE", "")
        return _bad_row(holder, "no_currency", "CURRENCY_CODE", "", problem)
    if _apply_zero_rules(holder, rules):
        rate = sum((sharer.share_amount for sharer in room[1:]), holder.share_amount)
        holder.opera_rate = rounded(rate, holder.currency)
        return None
    sell(room, first_match(holder, rules.prices))
    if channel and channel.require_price and holder.reason == "opera_rate":
        problem = Text(
            "the channel {channel} requires a price, and no price rule gives an amount or a "
            "commission for rate code {rate_code}, room type {room_type} on {day}. "
            "Add one before any other that matches, and send the file again.",
            channel=holder.channel,
            rate_code=holder.rate_code,
            room_type=holder.room_type,
            day=holder.arrival,
        )
        return _bad_row(holder, "unpriced_row", "RATE_CODE", holder.rate_code, problem)
    return None


def _apply_zero_rules(record: ReservationRecord, rules: RuleSet) -> bool:
    if record.comp_house in FREE:
        record.set_outcome("zeroed", FREE[record.comp_house])
    elif rule := first_match(record, rules.zero):
        record.set_outcome("zeroed", "zero_rule", rule.reason)
    return record.outcome == "zeroed"


def _bad_row(record: ReservationRecord, code: str, field: str, value: str, problem: Text) -> BadRow:
    where = (record.row_no, record.property, record.arrival, record.confirmation_no)
    return BadRow(*where, code, field, value, problem)
