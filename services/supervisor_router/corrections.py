"""An operator's correction of a decision becomes an example."""

from uuid import UUID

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
from supervisor_router.decisions import recorded
from supervisor_router.definition import Definition
from supervisor_router.revising import revise
from supervisor_router.state import State

feature = Feature()

_MAX_CORRECTIONS = 500


@feature.handles(CorrectDecision)
async def correct_decision(command: CorrectDecision, work: Work[State]) -> Activation:
    decision = await recorded(work.reads, command.decision_id, work.actor)
    correction = Correction.model_validate({**dict(decision), "agent": command.agent})

    def edit(live: Definition) -> Definition:
        if command.agent not in (None, *live.names()):
            raise InvalidRequest(f"{decision.lob} has no agent {command.agent}.")
        if len(others := _without(live, command.decision_id)) >= _MAX_CORRECTIONS:
            raise InvalidRequest(
                f"A LOB holds at most {_MAX_CORRECTIONS} corrections. "
                "Move some into the SOP or the cards, and withdraw them."
            )
        return live.changed(corrections=(*others, correction))

    return await revise(work, decision.lob, edit, "correction")


@feature.handles(WithdrawCorrection)
async def withdraw_correction(command: WithdrawCorrection, work: Work[State]) -> Activation:

    def edit(live: Definition) -> Definition:
        if (others := _without(live, command.decision_id)) == live.corrections:
            raise NotFound(f"{command.lob} has no correction of {command.decision_id}.")
        return live.changed(corrections=others)

    return await revise(work, command.lob, edit, "correction")


@feature.handles(ListCorrections)
async def list_corrections(query: ListCorrections, work: Work[State]) -> Page[Correction]:
    corrections = (await versions.get(work.db, query.lob)).definition.corrections
    after, limit = query.paging.cursor or "", query.paging.limit
    rest = (correction for correction in corrections if str(correction.decision_id) > after)
    found = sorted(rest, key=lambda correction: correction.decision_id)
    shown = fitting(found[:limit])
    return Page(items=shown, next=str(shown[-1].decision_id) if len(found) > len(shown) else None)


def _without(live: Definition, decision_id: UUID) -> tuple[Correction, ...]:
    return tuple(c for c in live.corrections if c.decision_id != decision_id)
