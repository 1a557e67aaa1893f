"""Brings a new release's LOB in without overwriting what an operator has made of the last one."""

from supervisor_router.definition import Definition, Shipment


def shipped(live: Definition, shipment: Shipment) -> Definition:
    """A part is replaced, added or removed only where the LOB still is as it was last shipped."""
    old, new, own = (
        {card.name.casefold(): card for card in cards}
        for cards in (live.shipment.agents, shipment.agents, live.agents)
    )
    merged = ((new if own.get(name) == old.get(name) else own).get(name) for name in own | new)
    sop = shipment.sop if live.sop == live.shipment.sop else live.sop
    return live.with_agents(tuple(filter(None, merged))).changed(sop=sop, shipment=shipment)
