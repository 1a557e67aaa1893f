"""Every error is an RFC 9457 problem."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Problem, Refusal
from counterfoil_contracts.validation import invalid
from counterfoil_runtime.disk import DISK_FULL, is_full
from download_gateway.http.language import localize

MEDIA_TYPE = "application/problem+json"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
_CAUSES = {404: Text("Not Found"), 405: Text("Method Not Allowed")}


Respond = Callable[[Request, Problem], Response]


def as_document(request: Request, problem: Problem) -> Response:
    document = Response(problem.model_dump_json(), problem.status, media_type=MEDIA_TYPE)
    return localize(request, document)


def handlers(respond: Respond) -> dict[Any, Any]:
    """The app's exception handlers."""

    async def handle(request: Request, error: Exception) -> Response:
        problem = _with_disk_hint(request, _problem_of(error))
        response = respond(request, problem)
        response.headers.update({"Cache-Control": "no-store"} | _HEADERS.get(problem.status, {}))
        if seconds := getattr(problem, "retry_after", None):
            response.headers["Retry-After"] = str(seconds)
        if isinstance(error, HTTPException):
            response.headers.update(error.headers or {})
        return response

    return dict.fromkeys((Refusal, RequestValidationError, HTTPException), handle)


def _with_disk_hint(request: Request, problem: Problem) -> Problem:
    """Adds the likely cause: a server on a full disk often stops without saying why."""
    if problem.status < 500 or DISK_FULL in problem.detail:
        return problem
    if not is_full(request.app.state.gateway.runtime.settings.data_folder):
        return problem
    return problem.model_copy(update={"detail": Text.sentences([DISK_FULL, problem.detail])})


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
    cause = error.detail if isinstance(error.detail, Text) else error.detail.rstrip(".")
    detail = Text("{cause}. The API is described at /docs.", cause=_CAUSES.get(status, cause))
    return Problem(status=status, code=status.name.lower(), title=status.phrase, detail=detail)
