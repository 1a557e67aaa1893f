"""The business rules: each row of a property's day gets exactly one outcome, with its reason."""

from collections import defaultdict
from dataclasses import fields
from decimal import Decimal

from arr_ingest.processor.money import rounded
from arr_ingest.processor.records import BadRow, Record
from arr_ingest.processor.rules import Channel, RuleSet, code_in
from counterfoil_contracts.arr_ingest.days import Outcome
from counterfoil_contracts.arr_ingest.facts import Reason

_NAMES = [field.name for field in fields(Record)]
_FROM_THE_FILE = _NAMES[_NAMES.index("row_no") + 1 : _NAMES.index("outcome")]
_FREE: dict[str, Reason] = {"C": "complimentary", "H": "house_use"}


def decide(day: list[Record], rules: RuleSet) -> list[BadRow]:
    """Fills in the records, and gives those that the rules can't settle."""
    bad_rows: list[BadRow] = []
    distinct = _without_duplicates(day, bad_rows)
    included = [record for record in distinct if not _excluded(record, rules)]
    for record, opera_rate in _rooms(included):
        channel = next((channel for channel in rules.channels if channel.takes(record)), None)
        record.channel = channel.name if channel else rules.default_channel
        record.opera_rate = rounded(opera_rate, record.currency)
        if not record.currency:
            problem = "CURRENCY_CODE is empty. Correct it in OPERA and export again."
            bad_rows.append(_bad(record, "no_currency", "CURRENCY_CODE", "", problem))
        elif not _zeroed(record, rules) and not _sold(record, opera_rate, channel, rules):
            problem = (
                f"the channel {record.channel} requires a price, and no price rule matches rate "
                f"code {record.rate_code}, room type {record.room_type} on {record.arrival}. "
                "Add one, and send the file again."
            )
            bad_rows.append(_bad(record, "unpriced_row", "RATE_CODE", record.rate_code, problem))
    return bad_rows


def _without_duplicates(day: list[Record], bad_rows: list[BadRow]) -> list[Record]:
    firsts: dict[str, Record] = {}
    for record in day:
        if (first := firsts.setdefault(record.reservation_id, record)) is record:
            continue
        _settle(record, "duplicate", "repeated_id", str(first.row_no))
        if differ := [n for n in _FROM_THE_FILE if getattr(first, n) != getattr(record, n)]:
            problem = (
                f"it has the RESV_NAME_ID of row {first.row_no}, but differs in "
                f"{', '.join(differ).replace('_', ' ')}. Export the day again."
            )
            id = record.reservation_id
            bad_rows.append(_bad(record, "conflicting_duplicate", "RESV_NAME_ID", id, problem))
    return list(firsts.values())


def _excluded(record: Record, rules: RuleSet) -> bool:
    if code_in(record.status, rules.exclude_statuses):
        return _settle(record, "excluded", "status", record.status)
    if code_in(record.room_type, rules.pseudo_room_types):
        return _settle(record, "excluded", "pseudo_room", record.room_type)
    if not code_in(record.rate_code, rules.rate_codes):
        return _settle(record, "excluded", "rate_code", record.rate_code)
    return False


def _rooms(records: list[Record]) -> list[tuple[Record, Decimal]]:
    """Settles the sharers, and gives each row that holds a room with that room's rate."""
    rooms = []
    shared: defaultdict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in records:
        if record.starred and record.room_no:
            shared[record.room_no, record.currency].append(record)
        elif record.starred and not record.share_amount and not record.adults:
            _settle(record, "sharer", "accompanying")
        else:
            rooms.append((record, record.share_amount))
    for guests in shared.values():
        holder, *sharers = sorted(guests, key=_claim_to_the_room)
        for sharer in sharers:
            _settle(sharer, "sharer", "shares_room", holder.confirmation_no)
        rooms.append(
            (holder, sum((sharer.share_amount for sharer in sharers), holder.share_amount))
        )
    return rooms


def _claim_to_the_room(record: Record) -> tuple[Decimal, int, str, str]:
    digits = record.reservation_id.lstrip("0")
    return -record.share_amount, len(digits), digits, record.reservation_id


def _zeroed(record: Record, rules: RuleSet) -> bool:
    if record.comp_house in _FREE:
        return _settle(record, "zeroed", _FREE[record.comp_house])
    if rule := next((rule for rule in rules.zero if rule.matches(record)), None):
        return _settle(record, "zeroed", "zero_rule", rule.reason)
    return False


def _sold(record: Record, opera_rate: Decimal, channel: Channel | None, rules: RuleSet) -> bool:
    rule = next((rule for rule in rules.prices if rule.matches(record)), None)
    if rule is None and channel and channel.require_price:
        return False
    price = opera_rate
    if rule and rule.amount is not None:
        price = rule.amount
        _settle(record, "sold", "rule_amount")
    elif rule and rule.commission is not None:
        price = opera_rate * (1 - rule.commission)
        _settle(record, "sold", "rule_commission", f"{(rule.commission * 100).normalize():f}%")
    record.price = rounded(price, record.currency)
    record.room_nights = record.rooms * record.nights
    record.revenue = record.price * record.room_nights
    record.opera_revenue = rounded(opera_rate, record.currency) * record.room_nights
    return True


def _settle(record: Record, outcome: Outcome, reason: Reason, detail: str = "") -> bool:
    record.outcome, record.reason, record.detail = outcome, reason, detail
    return True


def _bad(record: Record, code: str, field: str, value: str, problem: str) -> BadRow:
    where = (record.row_no, record.property, record.arrival, record.confirmation_no)
    return BadRow(*where, code, field, value, problem)
