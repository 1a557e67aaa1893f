from collections.abc import Iterator, Mapping

from counterfoil.client.http import Resource, route
from counterfoil_contracts.orchestrator.calls import CallOutcome, OfferedTool
from counterfoil_contracts.orchestrator.capabilities import Capability, Registration
from counterfoil_contracts.orchestrator.runs import Level
from counterfoil_contracts.values import Done, Page


class Capabilities(Resource):
    def tools(self) -> Iterator[OfferedTool]:
        return self._http.items(Page[OfferedTool], route("tools"))

    def call(self, tool: str, arguments: Mapping[str, object]) -> CallOutcome:
        """With an agent's key, a risky tool raises `ConfirmationRequired`."""
        path = route("tools", tool, "calls")
        return self._http.call(CallOutcome, "POST", path, json=arguments, keeps_nulls=True)

    def all(self) -> Iterator[Capability]:
        return self._http.items(Page[Capability], route("capabilities"))

    def register(self, name: str, registration: Registration) -> tuple[Capability, ...]:
        path, body = route("capabilities", name), registration.model_dump(mode="json")
        return self._http.call(Page[Capability], "PUT", path, json=body).items

    def review(
        self,
        name: str,
        *,
        level: Level | None = None,
        role: str | None = None,
        active: bool | None = None,
        reviewed: bool | None = None,
    ) -> Capability:
        body = {"level": level, "role": role, "active": active, "reviewed": reviewed}
        return self._http.call(Capability, "PATCH", route("capabilities", name), json=body)

    def remove(self, name: str) -> None:
        self._http.call(Done, "DELETE", route("capabilities", name))
