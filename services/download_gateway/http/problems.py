"""Every error is an RFC 9457 problem."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from counterfoil_contracts.i18n import render_all
from counterfoil_contracts.refusals import Problem, Refusal
from counterfoil_contracts.validation import invalid
from counterfoil_runtime.disk import DISK_FULL, is_full

MEDIA_TYPE = "application/problem+json"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


Respond = Callable[[Request, Problem], Response]


def as_document(request: Request, problem: Problem) -> Response:
    worded = render_all(problem.model_dump(mode="json"), "en")
    return Response(to_json(worded), problem.status, media_type=MEDIA_TYPE)


def handlers(respond: Respond) -> dict[Any, Any]:
    """The app's exception handlers."""

    async def handle(request: Request, error: Exception) -> Response:
        problem = _naming_a_full_disk(request, _problem_of(error))
        response = respond(request, problem)
        response.headers.update({"Cache-Control": "no-store"} | _HEADERS.get(problem.status, {}))
        if seconds := getattr(problem, "retry_after", None):
            response.headers["Retry-After"] = str(seconds)
        if isinstance(error, HTTPException):
            response.headers.update(error.headers or {})
        return response

    return dict.fromkeys((Refusal, RequestValidationError, HTTPException), handle)


def _naming_a_full_disk(request: Request, problem: Problem) -> Problem:
    """A server that has run out of room often just stops, and the refusal knows no more."""
    if problem.status < 500 or DISK_FULL in problem.detail:
        return problem
    if not is_full(request.app.state.gateway.runtime.settings.data_folder):
        return problem
    return problem.model_copy(update={"detail": f"{DISK_FULL} {problem.detail}"})


def _problem_of(error: Exception) -> Problem:
    match error:
        case Refusal():
            return error.problem()
        case RequestValidationError():
            return invalid(error.errors()).problem()
        case HTTPException(__cause__=Refusal() as refusal):  # raised while FastAPI read a body
            return refusal.problem()
    assert isinstance(error, HTTPException)
    status = HTTPStatus(error.status_code)
    detail = f"{error.detail.rstrip('.')}. The API is described at /docs."
    return Problem(status=status, code=status.name.lower(), title=status.phrase, detail=detail)
