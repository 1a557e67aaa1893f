"""Lists, creates and removes roles. The gateway knows who holds them."""

from collections import defaultdict

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.download_gateway import Holders, ListHolders, NameTaken
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.roles import (
    MAX_CREATED_ROLES,
    CheckRoles,
    CreateRole,
    ListRoles,
    RemoveRole,
    RoleInfo,
    RoleInUse,
)
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.values import Done, Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from orchestrator.registry.roles import known_roles, require_known
from orchestrator.state import Orchestrator
from orchestrator.tables import capabilities, roles, standing_tasks

feature = Feature()

_ROLE_COLUMNS = (capabilities.c.role, capabilities.c.approver, standing_tasks.c.notify_role)
_USES = sa.union(
    *(sa.select(role, role.table.c.name).where(role.is_not(None)) for role in _ROLE_COLUMNS)
).order_by("name")


@feature.handles(ListRoles)
async def list_roles(query: ListRoles, work: Work[Orchestrator]) -> Page[RoleInfo]:
    return Page(items=tuple((await _all_roles(work)).values()))


@feature.handles(CheckRoles)
async def check_roles(query: CheckRoles, work: Work[Orchestrator]) -> Done:
    await require_known(work, "roles", *query.roles)
    return Done()


@feature.handles(CreateRole)
async def create_role(command: CreateRole, work: Work[Orchestrator]) -> RoleInfo:
    """A role that is left over can be created, and its holders keep it."""
    name = command.name
    role = (await _all_roles(work)).get(name, RoleInfo(name=name, source="left_over"))
    row = insert(roles).values(dict(command)).on_conflict_do_nothing().returning(roles.c.name)
    if role.source != "left_over" or not await work.db.value(row):
        raise NameTaken(Text("A role named {name} exists. Choose another name.", name=name))
    if await work.db.value(sa.select(sa.func.count()).select_from(roles)) > MAX_CREATED_ROLES:
        raise InvalidRequest(
            Text("At most {limit} roles can be created. Remove one.", limit=MAX_CREATED_ROLES)
        )
    return role.model_copy(update={"source": "created", "description": command.description})


@feature.handles(RemoveRole)
async def remove_role(command: RemoveRole, work: Work[Orchestrator]) -> Done:
    role = (await _all_roles(work)).get(name := command.name)
    if role is None or role.source != "created":
        raise NotFound(
            Text("No role {name} was created here. Only those can be removed.", name=name)
        )
    if reasons := _reasons_to_keep(role):
        raise RoleInUse(Text.sentences(reasons))
    await work.db.execute(roles.delete().filter_by(name=name))
    return Done()


def _reasons_to_keep(role: RoleInfo) -> list[Text]:
    reasons = []
    if role.holders.count:
        reasons.append(
            Text.plural(
                "{count} account holds {role}: {names}. Take it from that account first.",
                "{count} accounts hold {role}, among them {names}. Take it from them first.",
                count=role.holders.count,
                role=role.name,
                names=[account.name for account in role.holders.first],
            )
        )
    if users := (*role.skills, *role.used_by):
        reasons.append(Text("{role} is in use by {names:and}.", role=role.name, names=users))
    return reasons


async def _all_roles(work: Work[Orchestrator]) -> dict[str, RoleInfo]:
    """Uses and holders of `revenue:PROPERTY` count for `revenue`."""
    holders = (await work.ask(ListHolders())).by_role
    uses = defaultdict[str, list[str]](list)
    for role, user in await work.reads.execute(_USES):
        uses[role.partition(":")[0]].append(user)
    found = await known_roles(work)
    for name in sorted({*holders, *uses} - found.keys()):
        found[name] = RoleInfo(name=name, source="left_over")
    return {
        name: role.model_copy(
            update={"holders": holders.get(name, Holders()), "used_by": tuple(uses[name])}
        )
        for name, role in found.items()
    }
