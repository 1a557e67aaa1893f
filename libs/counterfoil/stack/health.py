"""The health of a home, for `status`, `up` and `doctor`."""

import urllib3
from pydantic import BaseModel

from counterfoil.home import Home
from counterfoil.stack.server import StackError
from counterfoil.stack.state import Process, StackState
from counterfoil_contracts.services import GATEWAY
from counterfoil_runtime.disk import is_full

_SECONDS = 10


class Readiness(BaseModel):
    """The body of a 503 from /readyz."""

    detail: str
    services: dict[str, str] = {}


class Health(BaseModel):
    url: str | None
    ready: bool
    problems: list[str]
    processes: list[Process]


def examine(home: Home) -> Health:
    state = StackState.read(home).refreshed()
    problems = [disk_full(home)] if is_full(home.path) else []
    problems += process_faults(home, state)
    if unready := unready_at(state.url) if state.url else None:
        problems.append(unready.detail)
        failing = {service for service, code in unready.services.items() if code != "ready"}
        for process in state.processes:
            if process.state == "running" and process.name in failing:
                process.state = "unready"
    ready = bool(state.url) and not unready
    return Health(url=state.url, ready=ready, problems=problems, processes=state.processes)


def process_faults(home: Home, state: StackState) -> list[str]:
    supervisor = state.supervisor.alive()
    if not supervisor and not any(process.pid for process in state.processes):
        return []
    faults = [
        f"{p.name} is {p.state}. Read {home.log(p.name)}."
        for p in state.processes
        if p.state != "running"
    ]
    if not supervisor:
        faults.append(
            "The supervisor has ended, so nothing that dies is started again. "
            "`counterfoil up` replaces these processes, and `counterfoil down` stops them."
        )
    elif state.supervisor.is_frozen():
        faults.append("The supervisor is frozen, so nothing that dies is started again.")
    return faults


def unready_at(url: str) -> Readiness | None:
    try:
        response = urllib3.request("GET", f"{url}/readyz", retries=False, timeout=_SECONDS)
        return None if response.status == 200 else Readiness.model_validate_json(response.data)
    except (urllib3.exceptions.HTTPError, ValueError):
        return Readiness(detail="The gateway does not answer.", services={GATEWAY: "timed_out"})


def disk_full(home: Home) -> str:
    return f"The disk that holds {home.path} is full. Free some space on it."


def require_room(home: Home) -> None:
    if is_full(home.path):
        raise StackError(disk_full(home))
