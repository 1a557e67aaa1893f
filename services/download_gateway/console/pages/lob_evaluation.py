"""Evaluating and calibrating a LOB on an uploaded file of cases."""

import asyncio
from typing import Literal

from fastapi import Response, UploadFile

from counterfoil.routing_formats import parse_cases
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.supervisor_router.lobs import GetLob
from counterfoil_contracts.supervisor_router.trials import MAX_CASES_BYTES, Cases
from download_gateway.console.forms import Posted, map_refusal
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.routing import takes
from download_gateway.http.uploads import FORM_BYTES
from download_gateway.routes import routing

router = section_router("routing")


@router.get("/{lob}/evaluation")
async def show_evaluation(lob: str, visitor: CurrentVisitor) -> Response:
    found = await visitor.ask(GetLob(lob=lob))
    return visitor.render("routing/evaluation.html", lob=found, max_bytes=MAX_CASES_BYTES)


@router.post("/{lob}/evaluation", openapi_extra=takes(MAX_CASES_BYTES + FORM_BYTES))
async def score_cases(
    lob: str,
    action: Posted[Literal["evaluate", "calibrate"]],
    file: UploadFile,
    visitor: CurrentVisitor,
    learn: Posted[bool] = False,
) -> Response:
    map_refusal(visitor.request, InvalidRequest, "file")
    parsed = await asyncio.to_thread(parse_cases, await file.read(), file.filename or "")
    cases = Cases(cases=tuple(parsed))
    if action == "evaluate":
        scores = await routing.evaluate_lob(lob, cases, visitor)
        return visitor.render("routing/scores.html", scores=scores, before=None)
    done = await routing.calibrate_lob(lob, cases, visitor, learn)
    return visitor.render(
        "routing/calibrated.html",
        lob=await visitor.ask(GetLob(lob=lob)),
        warnings=[warning for warning in done.warnings if warning.code == "threshold_set_by_hand"],
        before=done.before,
        scores=done.after,
    )
