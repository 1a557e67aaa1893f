"""Commands that change a LOB, from an operator or from a service with a default LOB."""

import asyncio
from collections.abc import Sequence

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Forbidden, InvalidRequest
from counterfoil_contracts.supervisor_router.lobs import (
    Activation,
    Card,
    EditAgents,
    LobVersion,
    LossesNotAccepted,
    PutLob,
    PutScopeThreshold,
    PutSop,
    PutSopSource,
    RestoreLob,
    ShipLob,
    Source,
    SourceNotAllowed,
    SourceUnreadable,
)
from counterfoil_contracts.supervisor_router.sops import SopWarning, sop_text
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from supervisor_router import agent_edits, versions
from supervisor_router.activation import revise, with_warnings
from supervisor_router.default_lobs import with_defaults
from supervisor_router.definition import DefaultLob, Definition
from supervisor_router.sop.parser import read_sop
from supervisor_router.sop.review import capped
from supervisor_router.sources.agent_cards import read_agent_card
from supervisor_router.state import RouterState

feature = Feature()

_RESTORED = ("agents", "remote_cards", "sop", "calibration", "scope_threshold")


@feature.handles(PutLob)
async def put_lob(command: PutLob, work: Work[RouterState]) -> Activation:
    sop, source = await _sop_of(command, work.state), command.sop_source
    fetched, unread = await _remote_cards(command.agents, work.state)

    def edit(live: Definition) -> Definition:
        if source or not live.source_is_configured:
            live = live.watching(source, sop)
        if command.scope_threshold is not None:
            live = live.changed(scope_threshold=command.scope_threshold)
        live = live.with_agents(command.agents).with_remote_cards(fetched)
        return live.changed(sop=sop, validate_format=command.validate_format)

    active = await revise(work, command.lob, edit, "api", command.replaces)
    return with_warnings(active, *unread)


@feature.handles(EditAgents)
async def edit_agents(command: EditAgents, work: Work[RouterState]) -> Activation:
    before = (await versions.get(work.reads, command.lob)).definition
    seen = (await versions.get(work.reads, command.lob, command.since)).definition
    after = agent_edits.edited(before, seen, command)
    if not command.accept_losses and (
        losses := await work.state.routers.in_thread(agent_edits.losses, before, after)
    ):
        raise LossesNotAccepted(
            Text("This edit has further effects. To go ahead, send it with `accept_losses`."),
            losses=[dict(loss) for loss in losses],
        )
    fetched, unread = await _remote_cards(command.add, work.state)

    def edit(live: Definition) -> Definition:
        return agent_edits.edited(live, seen, command).with_remote_cards(fetched)

    return with_warnings(await revise(work, command.lob, edit, "api"), *unread)


@feature.handles(PutSop)
async def put_sop(command: PutSop, work: Work[RouterState]) -> Activation:
    known = await versions.get(work.reads, command.lob)
    await work.state.routers.in_thread(
        read_sop, command.sop, strict=known.definition.validate_format
    )
    return await revise(
        work, command.lob, lambda live: live.changed(sop=command.sop), "api", command.replaces
    )


@feature.handles(PutSopSource)
async def put_sop_source(command: PutSopSource, work: Work[RouterState]) -> Activation:
    if (await versions.get(work.reads, command.lob)).definition.source_is_configured:
        raise SourceNotAllowed(Text("The configuration file names this source. Change it there."))
    source = command.sop_source
    sop = await _read_source(source, work.state) if source else None

    def edit(live: Definition) -> Definition:
        live = live.watching(source, sop)
        return live.changed(sop=sop, validate_format=True) if source else live

    return await revise(work, command.lob, edit, "api", command.replaces)


@feature.handles(PutScopeThreshold)
async def put_scope_threshold(command: PutScopeThreshold, work: Work[RouterState]) -> Activation:
    await versions.live_id(work.reads, command.lob)

    def edit(live: Definition) -> Definition:
        return live.changed(scope_threshold=command.scope_threshold)

    return await revise(work, command.lob, edit, "api", command.replaces)


@feature.handles(RestoreLob)
async def restore_lob(command: RestoreLob, work: Work[RouterState]) -> Activation:
    """Restores the cards, the SOP, the calibration and the scope threshold.

    Corrections and sources are kept. A source overwrites the restored content when it next changes.
    """
    old = (await versions.get(work.reads, command.lob, command.version_no)).definition
    fields = {name: getattr(old, name) for name in _RESTORED}
    before = (await versions.get(work.reads, command.lob)).definition
    active = await revise(
        work, command.lob, lambda live: live.changed(**fields), "restore", command.replaces
    )
    if before.calibration in (None, old.calibration):
        return active
    detail = Text("The calibration that was in force is not part of this version. Calibrate again.")
    return with_warnings(active, SopWarning(code="calibration_replaced", detail=detail))


@feature.handles(ShipLob)
async def ship_lob(command: ShipLob, work: Work[RouterState]) -> LobVersion:
    if work.actor != Actor.service(work.sender):
        raise Forbidden(Text("A service ships a LOB as itself, not for an account."))
    read_sop(command.sop)
    defaults = DefaultLob(agents=command.agents, sop=command.sop)
    active = await revise(work, command.lob, lambda live: with_defaults(live, defaults), "shipped")
    return LobVersion.model_validate(dict(active))


async def _sop_of(command: PutLob, state: RouterState) -> str | None:
    sop = command.sop if command.sop and command.sop.strip() else None
    if command.sop_source:
        if sop or not command.validate_format:
            raise InvalidRequest(Text("With `sop_source`, leave out `sop` and `validate_format`."))
        return await _read_source(command.sop_source, state)
    if sop is not None:
        await state.routers.in_thread(read_sop, sop, strict=command.validate_format)
    return sop


async def _read_source(source: Source, state: RouterState) -> str:
    sop = sop_text(await state.reader.sop(source.url, configured=False))
    # Without validation, any page that this service can reach could be read back as an SOP.
    await state.routers.in_thread(read_sop, sop, strict=True)
    return sop


async def _remote_cards(
    agents: Sequence[Card], state: RouterState
) -> tuple[list[Card], tuple[SopWarning, ...]]:
    """The A2A cards that could be read, and a warning for each of the others."""
    found = await asyncio.gather(*(_remote_card(card, state) for card in agents if card.url))
    unread = [warning for warning in found if isinstance(warning, SopWarning)]
    return [card for card in found if isinstance(card, Card)], capped(unread)


async def _remote_card(card: Card, state: RouterState) -> Card | SopWarning:
    try:
        return await read_agent_card(state.reader, card)
    except SourceUnreadable as error:
        detail = Text(
            "The A2A card of {agent} was not read, and will be tried again. {cause}",
            agent=card.name,
            cause=error.detail,
        )
        return SopWarning(code="card_unread", detail=detail)
