"""Groups a day's rows into rooms. OPERA marks each guest of a shared room with a star."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from arr_ingest.processor.records import FREE, ZERO, ReservationRecord

Room = list[ReservationRecord]
"""The row that holds the room, and then its sharers."""


class Stretch(NamedTuple):
    """Consecutive nights on which the same guests are in a room."""

    offset: int
    nights: int
    rate: Decimal


def rooms_of(records: Iterable[ReservationRecord]) -> list[Room]:
    """Marks the sharers, and returns the rooms."""
    groups: list[Room] = []
    shared: defaultdict[tuple[str, str], Room] = defaultdict(list)
    for record in records:
        if record.starred and record.room_no:
            shared[record.room_no, record.currency].append(record)
        else:
            groups.append([record])
    groups += (sorted(guests, key=_holder_priority) for guests in shared.values())

    rooms = []
    for guests in groups:
        holder, *sharers = guests
        if not sharers and _accompanies(holder):
            holder.set_outcome("sharer", "accompanying")
            continue
        for sharer in sharers:
            sharer.set_outcome("sharer", "shares_room", holder.confirmation_no)
            holder.rooms = max(holder.rooms, sharer.rooms)
        rooms.append(guests)
    return rooms


def stretches_of(room: Room) -> list[Stretch]:
    """The room's nights until its last guest leaves, at the sum of the rates of those there."""
    stretches, offset = [], 0
    for end in sorted({guest.nights for guest in room}):
        rate = sum((guest.share_amount for guest in room if guest.nights >= end), ZERO)
        stretches.append(Stretch(offset, end - offset, rate))
        offset = end
    return stretches


def _accompanies(lone: ReservationRecord) -> bool:
    """Whether the guest joins a room that another row pays for, often on an earlier day."""
    own_room = lone.comp_house in FREE and (lone.room_no or lone.adults)
    return lone.starred and not lone.share_amount and not own_room


def _holder_priority(record: ReservationRecord) -> tuple[Decimal, bool, int, str, str]:
    digits = record.reservation_id.lstrip("0")
    return -record.share_amount, not record.rooms, len(digits), digits, record.reservation_id
