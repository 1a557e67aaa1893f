from uuid import UUID

from fastapi import Response

from counterfoil_contracts.console import run_page
from counterfoil_contracts.orchestrator.runs import GetRunTrace, ListRuns, RevokeRun, RunStatus
from download_gateway import parties
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage

router = section_router("runs")


@router.get("")
async def list_runs(
    paging: WantedPage,
    visitor: CurrentVisitor,
    everyone: bool = False,
    status: RunStatus | None = None,
) -> Response:
    runs = await visitor.ask(ListRuns(everyone=everyone, status=status, paging=paging))
    names = await parties.names(visitor.gateway.runtime.ledger, {run.user_id for run in runs.items})
    return visitor.render(
        "runs/list.html", runs=runs, names=names, everyone=everyone, status=status
    )


@router.get("/{run_id}")
async def show_run(run_id: UUID, visitor: CurrentVisitor) -> Response:
    run = await visitor.ask(GetRunTrace(run_id=run_id))
    names = await parties.names(visitor.gateway.runtime.ledger, [run.user_id])
    return visitor.render("runs/run.html", run=run, names=names)


@router.post("/{run_id}/revoke")
async def revoke_run(run_id: UUID, visitor: CurrentVisitor) -> Response:
    await visitor.ask(RevokeRun(run_id=run_id))
    return visitor.redirect(run_page(run_id), done="revoked")
