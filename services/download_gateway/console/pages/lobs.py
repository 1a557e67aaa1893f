from typing import Literal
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
from counterfoil_contracts.supervisor_router.lobs import (
    GetLob,
    ListLobs,
    ListLobVersions,
    PutSop,
    RestoreLob,
)
from counterfoil_contracts.supervisor_router.sops import InvalidSop
from counterfoil_contracts.supervisor_router.trials import TrySop
from counterfoil_contracts.values import Paging
from download_gateway.console.formats import url
from download_gateway.console.forms import Multiline, Posted, map_errors, map_refusal
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage
from download_gateway.routes import routing

router = section_router("routing")


@router.get("")
async def list_lobs(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    return visitor.render("routing/list.html", lobs=await visitor.ask(ListLobs(paging=paging)))


@router.get("/{lob}")
async def show_lob(lob: str, visitor: CurrentVisitor) -> Response:
    versions = await visitor.ask(ListLobVersions(lob=lob, paging=Paging(limit=10)))
    return visitor.render(
        "routing/lob.html", lob=await routing.get_lob(lob, visitor), versions=versions
    )


@router.post("/{lob}/sop")
async def edit_sop(
    lob: str,
    action: Posted[Literal["try", "put"]],
    sop: Posted[Multiline],
    replaces: Posted[int],
    visitor: CurrentVisitor,
) -> Response:
    map_refusal(visitor.request, InvalidSop, "sop")
    if action == "try":
        return visitor.render(
            "routing/dry_run.html", dry_run=await visitor.ask(TrySop(lob=lob, sop=sop))
        )
    await visitor.ask(PutSop(lob=lob, sop=sop, replaces=replaces))
    return visitor.redirect(url("routing", lob), done="live")


@router.post("/{lob}/restore")
async def restore(
    lob: str, version_no: Posted[int], replaces: Posted[int], visitor: CurrentVisitor
) -> Response:
    await visitor.ask(RestoreLob(lob=lob, version_no=version_no, replaces=replaces))
    return visitor.redirect(url("routing", lob), done="live")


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
    asked = RouteMessage(lob=lob, query=query, history=history)
    decision = await visitor.ask(asked)
    found = await visitor.ask(GetLob(lob=lob))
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
        corrections=await visitor.ask(ListCorrections(lob=lob)),
        outcome=outcome,
    )


@router.post("/{lob}/decisions/{decision_id}/correct")
async def correct(
    lob: str, decision_id: UUID, visitor: CurrentVisitor, agent: Posted[str | None] = None
) -> Response:
    await visitor.ask(CorrectDecision(decision_id=decision_id, agent=agent))
    return visitor.redirect(url("routing", lob, "decisions"), done="corrected")


@router.post("/{lob}/decisions/{decision_id}/withdraw")
async def withdraw(lob: str, decision_id: UUID, visitor: CurrentVisitor) -> Response:
    await visitor.ask(WithdrawCorrection(lob=lob, decision_id=decision_id))
    return visitor.redirect(url("routing", lob, "decisions"), done="saved")
