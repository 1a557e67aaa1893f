"""Words what became of one reservation, and why."""

from counterfoil_contracts.arr_ingest.facts import Reservation
from counterfoil_contracts.i18n import Text


def describe_reservation(row: Reservation) -> Text:
    """No guest is named, because a language model may later read the conversation."""
    return Text(
        "{confirmation_no} ({property}, arrival {arrival}, version {version_no}) {outcome}",
        confirmation_no=row.confirmation_no,
        property=row.property,
        arrival=row.arrival,
        version_no=row.version_no,
        outcome=_special_case(row) or _reason(row),
    )


def _special_case(row: Reservation) -> Text | None:
    if row.counts_on:
        return Text(
            "is not counted on this day: the booking counts on {counts_on}.",
            counts_on=row.counts_on,
        )
    if row.nightly_rates:
        rates = " + ".join(f"{rate.nights} × {rate.price}" for rate in row.nightly_rates)
        return Text.plural(
            "was counted: a shared room sold under {channel} for {count} room night, at "
            "{rates} {currency}.",
            "was counted: a shared room sold under {channel} for {count} room nights, at "
            "{rates} {currency}.",
            channel=row.channel,
            count=row.room_nights,
            rates=rates,
            currency=row.currency,
        )
    if row.outcome == "sold" and not row.rooms:
        return Text(
            "adds {revenue:number} {currency} to {channel}, and no room, since OPERA "
            "counts its room on another row.",
            revenue=row.revenue,
            currency=row.currency,
            channel=row.channel,
        )
    return None


def _reason(row: Reservation) -> Text:
    match row.reason:
        case "repeated_id":
            return Text(
                "was left out as a duplicate of row {detail}, which counts in its place.",
                detail=row.detail,
            )
        case "status":
            return Text(
                "was excluded: its status is {detail}, which the rules leave out.",
                detail=row.detail,
            )
        case "pseudo_room":
            return Text("was excluded: its room type {detail} is a pseudo room.", detail=row.detail)
        case "rate_code":
            return Text(
                "was excluded: its rate code {detail} is not among those that the rules list.",
                detail=row.detail,
            )
        case "shares_room":
            return Text("is a sharer: the room counts once, under {detail}.", detail=row.detail)
        case "accompanying":
            return Text("is a sharer: an accompanying guest with no room or rate of their own.")
        case "complimentary":
            return Text("was zeroed as complimentary, so it is not in the ARR.")
        case "house_use":
            return Text("was zeroed as house use, so it is not in the ARR.")
        case "zero_rule":
            return Text(
                "was zeroed by a rule ({detail}), so it is not in the ARR.", detail=row.detail
            )
        case "rule_amount":
            return Text.plural(
                "was counted: sold under {channel} at the agreed {price:number} {currency} a "
                "night, for {count} room night.",
                "was counted: sold under {channel} at the agreed {price:number} {currency} a "
                "night, for {count} room nights.",
                channel=row.channel,
                price=row.price,
                currency=row.currency,
                count=row.room_nights,
            )
        case "rule_commission":
            return Text.plural(
                "was counted: sold under {channel} at {price:number} {currency} a night after"
                " {detail} commission, for {count} room night.",
                "was counted: sold under {channel} at {price:number} {currency} a night after"
                " {detail} commission, for {count} room nights.",
                channel=row.channel,
                price=row.price,
                currency=row.currency,
                detail=row.detail,
                count=row.room_nights,
            )
        case "opera_rate":
            return Text.plural(
                "was counted: sold under {channel} at OPERA's rate of {price:number} "
                "{currency} a night, for {count} room night.",
                "was counted: sold under {channel} at OPERA's rate of {price:number} "
                "{currency} a night, for {count} room nights.",
                channel=row.channel,
                price=row.price,
                currency=row.currency,
                count=row.room_nights,
            )
