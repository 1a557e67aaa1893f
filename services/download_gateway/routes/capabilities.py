"""The route that calls a tool, and waits for its outcome."""

from counterfoil_contracts.endpoints import CAPABILITIES
from counterfoil_contracts.orchestrator.calls import MAX_ARGUMENT_BYTES, CallOutcome
from counterfoil_contracts.orchestrator.runs import Json
from download_gateway.http import calls
from download_gateway.http.caller import CurrentCaller
from download_gateway.http.routing import api_router, takes

router = api_router(CAPABILITIES)


@router.post("/tools/{name}/calls", openapi_extra=takes(MAX_ARGUMENT_BYTES))
async def call_tool(name: str, arguments: Json, caller: CurrentCaller) -> CallOutcome:
    return await calls.call_tool(caller, name, arguments)
