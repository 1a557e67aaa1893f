"""Trying a message, and a LOB's decisions and their corrections."""

from uuid import UUID

from fastapi import Response

from counterfoil_contracts.supervisor_router.decisions import (
    CorrectDecision,
    ListCorrections,
    ListDecisions,
    Outcome,
    RouteMessage,
    Turn,
    WithdrawCorrection,
)
from counterfoil_contracts.supervisor_router.lobs import GetLob
from download_gateway.console.formats import url
from download_gateway.console.forms import Posted, map_errors
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage

router = section_router("routing")


@router.post("/{lob}/route")
async def try_message(
    lob: str,
    query: Posted[str],
    visitor: CurrentVisitor,
    before: Posted[str] = "",
    agent: Posted[str | None] = None,
) -> Response:
    map_errors(visitor.request, {"text": "before"})
    history = (Turn(text=before, agent=agent),) if before or agent else ()
    decision = await visitor.ask(RouteMessage(lob=lob, query=query, history=history))
    found = await visitor.ask(GetLob(lob=lob, version_no=decision.version_no))
    return visitor.render("routing/tried.html", decision=decision, lob=found)


@router.get("/{lob}/decisions")
async def list_decisions(
    lob: str, paging: WantedPage, visitor: CurrentVisitor, outcome: Outcome | None = None
) -> Response:
    return visitor.render(
        "routing/decisions.html",
        lob=await visitor.ask(GetLob(lob=lob)),
        decisions=await visitor.ask(
            ListDecisions(lob=lob, outcome=outcome, in_message_language=False, paging=paging)
        ),
        outcome=outcome,
    )


@router.post("/{lob}/decisions/{decision_id}/correct")
async def correct(
    lob: str, decision_id: UUID, visitor: CurrentVisitor, agent: Posted[str | None] = None
) -> Response:
    """Answers in place, since the page may hold an SOP that is not saved yet."""
    active = await visitor.ask(CorrectDecision(decision_id=decision_id, agent=agent))
    return visitor.render("routing/corrected.html", lob=await visitor.ask(GetLob(lob=active.lob)))


@router.get("/{lob}/corrections")
async def list_corrections(lob: str, paging: WantedPage, visitor: CurrentVisitor) -> Response:
    return visitor.render(
        "routing/corrections.html",
        lob=await visitor.ask(GetLob(lob=lob)),
        corrections=await visitor.ask(ListCorrections(lob=lob, paging=paging)),
    )


@router.post("/{lob}/decisions/{decision_id}/withdraw")
async def withdraw(lob: str, decision_id: UUID, visitor: CurrentVisitor) -> Response:
    await visitor.ask(WithdrawCorrection(lob=lob, decision_id=decision_id))
    return visitor.redirect(url("routing", lob, "corrections"), done="correction_withdrawn")
