"""An operator's correction of a decision becomes an example."""

from uuid import UUID

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.supervisor_router.decisions import (
    CorrectDecision,
    Correction,
    ListCorrections,
    WithdrawCorrection,
)
from counterfoil_contracts.supervisor_router.lobs import Activation
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import fitting
from counterfoil_runtime.work import Work
from supervisor_router import versions
from supervisor_router.activation import revise
from supervisor_router.decisions import get_readable
from supervisor_router.definition import Definition
from supervisor_router.state import RouterState

feature = Feature()

_MAX_CORRECTIONS = 500


@feature.handles(CorrectDecision)
async def correct_decision(command: CorrectDecision, work: Work[RouterState]) -> Activation:
    decision = await get_readable(work.reads, command.decision_id, work.actor)
    correction = Correction.model_validate({**dict(decision), "agent": command.agent})

    def edit(live: Definition) -> Definition:
        if command.agent not in (None, *live.names()):
            raise InvalidRequest(
                Text("{lob} has no agent {agent}.", lob=decision.lob, agent=command.agent)
            )
        if len(others := _without(live, command.decision_id)) >= _MAX_CORRECTIONS:
            raise InvalidRequest(
                Text(
                    "A LOB holds at most {limit} corrections. "
                    "Move some into the SOP or the cards, and withdraw them.",
                    limit=_MAX_CORRECTIONS,
                )
            )
        return live.changed(corrections=(*others, correction))

    return await revise(work, decision.lob, edit, "correction")


@feature.handles(WithdrawCorrection)
async def withdraw_correction(command: WithdrawCorrection, work: Work[RouterState]) -> Activation:

    def edit(live: Definition) -> Definition:
        if (others := _without(live, command.decision_id)) == live.corrections:
            raise NotFound(
                Text(
                    "{lob} has no correction of {decision_id}.",
                    lob=command.lob,
                    decision_id=command.decision_id,
                )
            )
        return live.changed(corrections=others)

    return await revise(work, command.lob, edit, "correction")


@feature.handles(ListCorrections)
async def list_corrections(query: ListCorrections, work: Work[RouterState]) -> Page[Correction]:
    corrections = (await versions.get(work.db, query.lob)).definition.corrections
    after, limit = query.paging.cursor or "", query.paging.limit
    rest = (correction for correction in corrections if str(correction.decision_id) > after)
    found = sorted(rest, key=lambda correction: correction.decision_id)
    shown = fitting(found[:limit])
    return Page(items=shown, next=str(shown[-1].decision_id) if len(found) > len(shown) else None)


def _without(live: Definition, decision_id: UUID) -> tuple[Correction, ...]:
    return tuple(c for c in live.corrections if c.decision_id != decision_id)
