from typing import Literal
from uuid import UUID

from fastapi import Response

from counterfoil_contracts.console import confirmation_page, run_page
from counterfoil_contracts.orchestrator.calls import DecisionBody, GetConfirmation, GetDecidedRun
from download_gateway.console.forms import Multiline, Posted
from download_gateway.console.routing import section_router
from download_gateway.console.sections import SECTIONS
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.routes import runs

router = section_router("confirmations")


@router.get("/{confirmation_id}")
async def show_confirmation(confirmation_id: UUID, visitor: CurrentVisitor) -> Response:
    asked = await visitor.ask(GetConfirmation(confirmation_id=confirmation_id))
    run = None
    if asked.approver and asked.status == "approved" and asked.decided_by == visitor.actor.party():
        run = await visitor.ask(GetDecidedRun(confirmation_id=confirmation_id))
    return visitor.render("assistant/confirmation_page.html", confirmation=asked, run=run)


@router.post("/{confirmation_id}")
async def decide(
    confirmation_id: UUID,
    decision: Posted[Literal["approve", "reject"]],
    visitor: CurrentVisitor,
    note: Posted[Multiline] = "",
) -> Response:
    run = await runs.decide(confirmation_id, DecisionBody(decision=decision, note=note), visitor)
    if run.user_id != visitor.actor.id:
        if run.status in ("running", "failed"):
            return visitor.redirect(confirmation_page(confirmation_id))
        done = "approved" if decision == "approve" else "rejected"
        return visitor.redirect(SECTIONS["inbox"].path, done=done)
    if run.conversation_id:
        return visitor.redirect(f"{SECTIONS['assistant'].path}/{run.conversation_id}")
    return visitor.redirect(run_page(run.run_id))
