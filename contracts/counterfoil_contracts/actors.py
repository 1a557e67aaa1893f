"""Who is asking, and what their roles allow."""

from typing import Annotated, Literal, Self
from uuid import NAMESPACE_URL, UUID, uuid5

from pydantic import AfterValidator, Field

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Forbidden

ROLES = ("admin", "revenue", "upload", "finance", "routing", "qa")


def revenue_role(property: str) -> str:
    return f"revenue:{property}"


def _known_role(role: str) -> str:
    name, _, property = role.partition(":")
    if name == "revenue" and 0 < len(property.strip()) <= 40 and property.isprintable():
        return revenue_role(property.strip().upper())
    if role not in ROLES:
        raise ValueError(Text("the roles are {roles} and revenue:PROPERTY", roles=", ".join(ROLES)))
    return role


Role = Annotated[str, AfterValidator(_known_role)]


def missing_role(*roles: str) -> Forbidden:
    """The refusal for an actor that holds none of these."""
    return Forbidden(
        Text("This needs the role {roles:or}. Ask an administrator for it.", roles=roles)
    )


class Party(Model):
    id: UUID
    name: str


ActedBy = Annotated[
    Party | None, Field(description="The administrator, or the patrol, that acted for the account")
]


class Actor(Model):
    """An account, or a service that acts for itself.

    `person` and `agent` say which kind of key the gateway saw. `relayed` is an account that
    another service acts for. With `acted_by`, the account's private files are closed to it.
    """

    id: UUID
    name: str
    kind: Literal["person", "agent", "relayed", "service"]
    roles: tuple[str, ...] = ()
    key_id: UUID | None = None
    acted_by: ActedBy = None

    @classmethod
    def service(cls, name: str) -> Self:
        return cls(id=uuid5(NAMESPACE_URL, f"counterfoil:{name}"), name=name, kind="service")

    def party(self) -> Party:
        return Party(id=self.id, name=self.name)

    def holds(self, role: str) -> bool:
        """`admin` holds every role, and `revenue` holds `revenue:PROPERTY` for every property."""
        return not {"admin", role, role.partition(":")[0]}.isdisjoint(self.roles)

    def own_properties(self) -> list[str]:
        """The properties for which the actor holds a role `revenue:PROPERTY`."""
        return [role.partition(":")[2] for role in self.roles if role.startswith("revenue:")]

    def require(self, role: str) -> None:
        if not self.holds(role):
            raise missing_role(role)
