"""The roles that can be given to an account, a capability or a task."""

from counterfoil_contracts.actors import ROLES, is_built_in
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.roles import RoleInfo
from counterfoil_contracts.validation import invalid_field
from counterfoil_runtime.work import Context
from orchestrator.state import Orchestrator
from orchestrator.tables import roles


async def known_roles(context: Context[Orchestrator]) -> dict[str, RoleInfo]:
    """A role that `admin` created stays theirs if a skill declares it too."""
    known = {name: RoleInfo(name=name, source="built_in") for name in ROLES}
    for name, description in await context.reads.execute(roles.select().order_by(roles.c.name)):
        known[name] = RoleInfo(name=name, source="created", description=description)
    for skill in context.state.skills.values():
        for name in skill.roles:
            role = known.get(name, RoleInfo(name=name, source="skill"))
            known[name] = role.model_copy(update={"skills": (*role.skills, skill.name)})
    return known


async def require_known(context: Context[Orchestrator], field: str, *given: str | None) -> None:
    """A misspelt role would admit nobody, and notify nobody. It is refused at `field`."""
    if others := [role for role in given if role and not is_built_in(role)]:
        known = await known_roles(context)
        if unknown := [role for role in others if role not in known]:
            cause = Text(
                "there is no role {role}. The roles are {roles} and revenue:PROPERTY",
                role=unknown[0],
                roles=", ".join(known),
            )
            raise invalid_field(field, cause)
