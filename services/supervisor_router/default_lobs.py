"""Updates a default LOB for a new release, and keeps the operator's edits."""

from supervisor_router.definition import DefaultLob, Definition


def with_defaults(live: Definition, defaults: DefaultLob) -> Definition:
    """Replaces, adds or removes a card or the SOP only if it still equals the last default."""
    old, new, own = (
        {card.name.casefold(): card for card in cards}
        for cards in (live.shipment.agents, defaults.agents, live.agents)
    )
    merged = ((new if own.get(name) == old.get(name) else own).get(name) for name in own | new)
    sop = defaults.sop if live.sop == live.shipment.sop else live.sop
    return live.with_agents(tuple(filter(None, merged))).changed(sop=sop, shipment=defaults)
