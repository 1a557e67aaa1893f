from typing import Literal
from uuid import UUID

from fastapi import Response

from counterfoil_contracts.console import run_page
from counterfoil_contracts.orchestrator.calls import GetConfirmation
from download_gateway.console.forms import Posted
from download_gateway.console.routing import section_router
from download_gateway.console.sections import SECTIONS
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.routes import runs

router = section_router("confirmations")


@router.get("/{confirmation_id}")
async def show_confirmation(confirmation_id: UUID, visitor: CurrentVisitor) -> Response:
    confirmation = await visitor.ask(GetConfirmation(confirmation_id=confirmation_id))
    return visitor.render("assistant/confirmation_page.html", confirmation=confirmation)


@router.post("/{confirmation_id}")
async def decide(
    confirmation_id: UUID, decision: Posted[Literal["approve", "reject"]], visitor: CurrentVisitor
) -> Response:
    run = await runs.decide(confirmation_id, runs.DecisionBody(decision=decision), visitor)
    if run.conversation_id:
        return visitor.redirect(f"{SECTIONS['assistant'].path}/{run.conversation_id}")
    return visitor.redirect(run_page(run.run_id))
