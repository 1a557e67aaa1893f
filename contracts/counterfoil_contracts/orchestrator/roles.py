"""The roles that can be given: built in, declared by a skill, or created by `admin`."""

from typing import Literal

from pydantic import Field

from counterfoil_contracts.access import ANY_ACCOUNT, Access
from counterfoil_contracts.actors import RoleName
from counterfoil_contracts.download_gateway import Holders
from counterfoil_contracts.endpoints import ACCOUNTS
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.values import Done, Page

MAX_CREATED_ROLES = 200

RoleSource = Literal["built_in", "skill", "created", "left_over"]


class RoleInfo(Model):
    name: str
    source: RoleSource = Field(
        description="`left_over`: still held or in use, but nothing declares it, so none is given"
    )
    description: str = ""
    skills: tuple[str, ...] = Field((), description="The skills that declare it")
    holders: Holders = Holders()
    used_by: tuple[str, ...] = Field((), description="The capabilities and tasks that name it")


class ListRoles(Query[Page[RoleInfo]]):
    """Every role, where it comes from and who holds it. It needs `admin`."""

    endpoint = ACCOUNTS.get("/roles")
    access = Access(role="admin")


class CreateRole(Command[RoleInfo]):
    endpoint = ACCOUNTS.post("/roles", status=201)
    access = Access(role="admin", agents=False)

    name: RoleName
    description: str = Field("", max_length=200)


class RemoveRole(Command[Done]):
    """Removes a role that `admin` created, unless an account holds it or something names it."""

    endpoint = ACCOUNTS.delete("/roles/{name}")
    access = Access(role="admin", agents=False)

    name: str = Field(max_length=100)


class CheckRoles(Query[Done]):
    """Refuses unless each of these can be given. The refusal names those that can."""

    access = ANY_ACCOUNT

    roles: tuple[str, ...]


class RoleInUse(Refusal):
    status, code = 409, "role_in_use"
