"""`client.capabilities`: tools and the registry."""

from collections.abc import Iterator, Mapping

from counterfoil.client.http import Resource, route
from counterfoil_contracts.orchestrator.calls import CallOutcome, ListTools, OfferedTool
from counterfoil_contracts.orchestrator.capabilities import (
    Capability,
    ListCapabilities,
    RegisterCapability,
    Registration,
    RemoveCapability,
    ReviewCapability,
)
from counterfoil_contracts.orchestrator.runs import Level


class Capabilities(Resource):
    def tools(self) -> Iterator[OfferedTool]:
        return self._list(ListTools)

    def call(self, tool: str, arguments: Mapping[str, object]) -> CallOutcome:
        """With an agent's key, a risky tool raises `ConfirmationRequired`."""
        path = route("tools", tool, "calls")
        return self._http.call(CallOutcome, "POST", path, json=arguments, keeps_nulls=True)

    def all(self) -> Iterator[Capability]:
        return self._list(ListCapabilities)

    def register(self, name: str, registration: Registration) -> tuple[Capability, ...]:
        return self._send(RegisterCapability, name=name, **dict(registration)).items

    def review(
        self,
        name: str,
        *,
        level: Level | None = None,
        role: str | None = None,
        active: bool | None = None,
        reviewed: bool | None = None,
    ) -> Capability:
        return self._send(
            ReviewCapability, name=name, level=level, role=role, active=active, reviewed=reviewed
        )

    def remove(self, name: str) -> None:
        self._send(RemoveCapability, name=name)
