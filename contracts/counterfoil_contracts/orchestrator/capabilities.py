"""The registry: what may be offered, at which level, and to whom."""

from typing import Annotated, Literal, Self

from pydantic import Field, HttpUrl, StringConstraints, model_validator

from counterfoil_contracts.access import Access
from counterfoil_contracts.actors import Role
from counterfoil_contracts.arr_ingest.rule_sets import RulesProperty
from counterfoil_contracts.endpoints import CAPABILITIES
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import Level
from counterfoil_contracts.values import Done, Page, Paging

Kind = Literal["skill", "tool", "mcp_server", "mcp_tool", "remote_agent", "rule", "task"]
Slug = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,29}$")]
SecretName = Annotated[
    str,
    StringConstraints(pattern=r"^[A-Za-z0-9_]{1,60}$", to_lower=True),
    Field(description="NAME, for the setting COUNTERFOIL_SECRETS__NAME"),
]


class Capability(Model):
    name: str
    kind: Kind
    part_of: str | None = Field(None, description="Its skill or its server")
    description: str = ""
    level: Level | None = None
    role: str | None = None
    active: bool = True
    reviewed: bool = True
    unavailable: Text | None = Field(None, description="Why it can't be used here")


class McpServer(Model):
    """A program that speaks over stdio, or a streamable HTTP endpoint."""

    command: tuple[str, ...] = Field((), description="The program and its arguments")
    url: HttpUrl | None = None
    secrets: dict[str, SecretName] = Field(
        {}, description="By environment variable (stdio) or header (HTTP), where its value is"
    )
    timeout_seconds: float = Field(20, gt=0, le=120)

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError(Text("give either a command or a url"))
        return self


class ProposedRules(Model):
    """A hotel's rule set that waits to be put live."""

    property: RulesProperty
    text: str


class Registration(Model):
    description: str = Field("", max_length=2000)
    role: Role | None = None
    active: bool = True
    mcp_server: McpServer | None = None
    rule: ProposedRules | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.mcp_server is None) == (self.rule is None):
            raise ValueError(Text("give either mcp_server or rule"))
        return self


class RegisterCapability(Registration, Command[Page[Capability]]):
    """Answers with the capability and its parts. An active server is asked for its tools."""

    endpoint = CAPABILITIES.put("/capabilities/{name}")
    access = Access(role="admin", agents=False)
    deadline_seconds = 150

    name: Slug


class Review(Model):
    """Changes what is given. Setting a level is a review."""

    active: bool | None = None
    reviewed: bool | None = None
    level: Level | None = None
    role: Role | Literal[""] | None = Field(None, description="An empty one takes the role away")


class ReviewCapability(Review, Command[Capability]):
    endpoint = CAPABILITIES.patch("/capabilities/{name:path}")
    access = Access(role="admin", agents=False)

    name: str = Field(max_length=200, description="A remote agent's is LOB:agent")


class RemoveCapability(Command[Done]):
    endpoint = CAPABILITIES.delete("/capabilities/{name}")
    access = Access(role="admin", agents=False)

    name: str = Field(max_length=200)


class ListCapabilities(Query[Page[Capability]]):
    endpoint = CAPABILITIES.get("/capabilities")
    access = Access(role="admin")

    kind: Kind | None = None
    paging: Paging = Paging(limit=200)
