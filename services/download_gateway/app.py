"""The FastAPI app: the HTTP API and the console."""

import warnings
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pkgutil import iter_modules

from fastapi import Depends, FastAPI, Request, Response
from fastapi_offline import FastAPIOffline
from pydantic.warnings import UnsupportedFieldAttributeWarning

from counterfoil_contracts.refusals import Problem
from download_gateway import routes
from download_gateway.chat import replies
from download_gateway.console import assets, pages, refusals
from download_gateway.http import problems
from download_gateway.http.description import describe
from download_gateway.http.forwarding import declared_routers
from download_gateway.http.server import TraceHeader
from download_gateway.http.strictness import refuse_unknown_fields
from download_gateway.routes import system


def create_app() -> FastAPI:
    # FastAPI silences this while it declares a body, but our models are built later than that.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    app = FastAPIOffline(
        title="Counterfoil",
        summary="Done means a receipt from the service that owns the fact.",
        version=version("counterfoil"),
        redoc_url=None,
        dependencies=[Depends(refuse_unknown_fields)],
        exception_handlers=problems.handlers(_respond),
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's log records would quote what users sent.
        telemetry={"logs": False, "operation_spans": False, "exclude": system.is_probe},
    )
    app.add_middleware(TraceHeader)
    app.include_router(system.probes)
    app.include_router(assets.router)
    for package in (routes, pages):
        for module in iter_modules(package.__path__, f"{package.__name__}."):
            app.include_router(import_module(module.name).router)
    for router in declared_routers():  # last, so that /conversations/latest is not read as an id
        app.include_router(router)
    app.openapi = partial(describe, app)  # type: ignore[method-assign]
    return app


def _respond(request: Request, problem: Problem) -> Response:
    from_chat_client = request.url.path.startswith(f"{replies.PREFIX}/")
    return (replies.as_error if from_chat_client else refusals.respond)(request, problem)
