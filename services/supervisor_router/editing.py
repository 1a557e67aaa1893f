"""Changes that are asked for: by an operator, or by a service that ships a LOB."""

import asyncio

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.refusals import Forbidden, InvalidRequest
from counterfoil_contracts.supervisor_router.lobs import (
    Activation,
    Card,
    LobVersion,
    PutLob,
    PutSop,
    RestoreLob,
    ShipLob,
    SourceUnreadable,
)
from counterfoil_contracts.supervisor_router.sops import SopWarning, sop_text
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from supervisor_router import versions
from supervisor_router.definition import Definition, Shipment, md5
from supervisor_router.revising import revise
from supervisor_router.shipping import shipped
from supervisor_router.sop.outline import read_sop
from supervisor_router.sources.agent_cards import read_agent_card
from supervisor_router.state import State

feature = Feature()


@feature.handles(PutLob)
async def put_lob(command: PutLob, work: Work[State]) -> Activation:
    sop, source = await _sop_of(command, work.state), command.sop_source
    cards = await asyncio.gather(*(_remote(c, work.state) for c in command.agents if c.url))

    def edit(live: Definition) -> Definition:
        if source or not live.source_is_configured:
            source_hash = md5(sop) if source and sop else None
            live = live.changed(
                sop_source=source, source_hash=source_hash, source_is_configured=False
            )
        fetched = [card for card in cards if isinstance(card, Card)]
        live = live.with_agents(command.agents).with_remote_cards(fetched)
        return live.changed(sop=sop, validate_format=command.validate_format)

    active = await revise(work, command.lob, edit, "api", command.replaces)
    unread = [warning for warning in cards if isinstance(warning, SopWarning)]
    return active.model_copy(update={"warnings": (*active.warnings, *unread)})


@feature.handles(PutSop)
async def put_sop(command: PutSop, work: Work[State]) -> Activation:
    known = await versions.get(work.reads, command.lob)
    await work.state.routers.aside(read_sop, command.sop, strict=known.definition.validate_format)
    return await revise(
        work, command.lob, lambda live: live.changed(sop=command.sop), "api", command.replaces
    )


@feature.handles(RestoreLob)
async def restore_lob(command: RestoreLob, work: Work[State]) -> Activation:
    """The cards, the SOP and the calibration come back.

    Corrections stay until they are withdrawn. So do the sources, which win again when they change.
    """
    old = (await versions.get(work.reads, command.lob, command.version_no)).definition
    fields = {name: getattr(old, name) for name in ("agents", "remote_cards", "sop", "calibration")}
    before = (await versions.get(work.reads, command.lob)).definition
    active = await revise(
        work, command.lob, lambda live: live.changed(**fields), "restore", command.replaces
    )
    if before.calibration in (None, old.calibration):
        return active
    detail = "The calibration that was in force is not part of this version. Calibrate again."
    replaced = SopWarning(code="calibration_replaced", detail=detail)
    return active.model_copy(update={"warnings": (*active.warnings, replaced)})


@feature.handles(ShipLob)
async def ship_lob(command: ShipLob, work: Work[State]) -> LobVersion:
    if work.actor != Actor.service(work.sender):
        raise Forbidden("A service ships a LOB as itself, not for an account.")
    read_sop(command.sop)
    shipment = Shipment(agents=command.agents, sop=command.sop)
    active = await revise(work, command.lob, lambda live: shipped(live, shipment), "shipped")
    return LobVersion.model_validate(dict(active))


async def _sop_of(command: PutLob, state: State) -> str | None:
    sop = command.sop if command.sop and command.sop.strip() else None
    if command.sop_source:
        # Else any page that this service can reach would be shown back as an SOP.
        if sop or not command.validate_format:
            raise InvalidRequest("With `sop_source`, leave out `sop` and `validate_format`.")
        sop = sop_text(await state.reader.sop(command.sop_source.url, configured=False))
    if sop is not None:
        await state.routers.aside(read_sop, sop, strict=command.validate_format)
    return sop


async def _remote(card: Card, state: State) -> Card | SopWarning:
    try:
        return await read_agent_card(state.reader, card)
    except SourceUnreadable as error:
        detail = f"The A2A card of {card.name} was not read, and will be tried again. {error}"
        return SopWarning(code="card_unread", detail=detail)
