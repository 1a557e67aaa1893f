from typing import Literal
from uuid import UUID

from fastapi import Response

from counterfoil_contracts.console import run_page
from counterfoil_contracts.orchestrator.calls import GetConfirmation
from download_gateway.console.forms import Posted
from download_gateway.console.routing import section_router
from download_gateway.console.sections import SECTIONS
from download_gateway.console.visit import CurrentVisit
from download_gateway.routes import runs

router = section_router("confirmations")


@router.get("/{confirmation_id}")
async def show_confirmation(confirmation_id: UUID, visit: CurrentVisit) -> Response:
    confirmation = await visit.ask(GetConfirmation(confirmation_id=confirmation_id))
    return visit.show("assistant/asked.html", confirmation=confirmation)


@router.post("/{confirmation_id}")
async def decide(
    confirmation_id: UUID, decision: Posted[Literal["approve", "reject"]], visit: CurrentVisit
) -> Response:
    run = await runs.decide(confirmation_id, runs.DecisionBody(decision=decision), visit)
    if run.conversation_id:
        return visit.go(f"{SECTIONS['assistant'].path}/{run.conversation_id}")
    return visit.go(run_page(run.run_id))
