"""`client.capabilities`: tools and the registry."""

from collections.abc import Iterator, Mapping, Sequence

from counterfoil.client.http import Resource, route
from counterfoil_contracts.orchestrator.calls import CallOutcome, ListTools, OfferedTool
from counterfoil_contracts.orchestrator.capabilities import (
    Capability,
    CapabilityDetails,
    GetCapability,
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

    def get(self, name: str) -> CapabilityDetails:
        return self._send(GetCapability, name=name)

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
        approver: str | None = None,
        examples: Sequence[str] | None = None,
        description: str | None = None,
        secrets: Mapping[str, str] | None = None,
        url: str | None = None,
    ) -> CapabilityDetails:
        """Changes what is given. An empty value takes a role, examples or secrets away."""
        return self._send(
            ReviewCapability,
            name=name,
            level=level,
            role=role,
            active=active,
            reviewed=reviewed,
            approver=approver,
            examples=examples,
            description=description,
            secrets=secrets,
            url=url,
        )

    def remove(self, name: str) -> None:
        self._send(RemoveCapability, name=name)
