"""What a sold room earns, night by night."""

from datetime import timedelta
from decimal import Decimal

from arr_ingest.processor.money import rounded
from arr_ingest.processor.records import ZERO
from arr_ingest.processor.shared_rooms import Room, stretches_of
from counterfoil_contracts.arr_ingest.facts import NightlyRate
from counterfoil_contracts.arr_ingest.rules import PriceRule, percentage


def sell(room: Room, rule: PriceRule | None) -> None:
    """Puts the figures of the whole room on the row that holds it."""
    holder = room[0]
    if rule and rule.amount is not None:
        holder.set_outcome("sold", "rule_amount")
    elif rule and rule.commission is not None:
        holder.set_outcome("sold", "rule_commission", percentage(rule.commission))

    stretches = stretches_of(room)
    for offset, nights, rate in stretches:
        opera_rate = rounded(rate, holder.currency)
        price = rounded(_price(rate, rule, holder.rooms), holder.currency)
        charged = nights * max(holder.rooms, 1)  # a row with no room still pays its rate
        holder.room_nights += nights * holder.rooms
        holder.revenue += price * charged
        holder.opera_revenue += opera_rate * charged
        if not offset:
            holder.opera_rate, holder.price = opera_rate, price
        if len(stretches) > 1:
            first = holder.arrival + timedelta(offset)
            holder.nightly_rates += (
                NightlyRate(first_night=first, nights=nights, opera_rate=opera_rate, price=price),
            )


def _price(rate: Decimal, rule: PriceRule | None, rooms: int) -> Decimal:
    if rule and rule.amount is not None:
        return rule.amount if rooms else ZERO  # the row that has the room pays the amount
    if rule and rule.commission is not None:
        return rate * (1 - rule.commission)
    return rate
