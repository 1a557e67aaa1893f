"""The roles that a form offers."""

from collections.abc import Iterable

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.roles import ListRoles, RoleInfo
from download_gateway.console.terms import TERMS, term
from download_gateway.console.visitor import Visitor


async def role_choices(visitor: Visitor, kept: Iterable[str] = ()) -> dict[str, Text | None]:
    """By name, what each is for. `kept` are offered in any case, or saving would drop them."""
    listed = await visitor.optional(visitor.ask(ListRoles()))
    choices: dict[str, Text | None] = dict(TERMS["role"])
    own = dict.fromkeys(role for role in kept if not role.startswith("revenue:"))
    for role in listed.items if listed else ():
        if role.source != "left_over" or role.name in own:
            choices.setdefault(role.name, _meaning(role))
    return choices | {role: None for role in own if role not in choices}


def _meaning(role: RoleInfo) -> Text | None:
    if role.description:
        return Text.verbatim(role.description)
    if role.skills:
        return Text("for the skill {names:and}", names=role.skills)
    return term("role_source", "left_over") if role.source == "left_over" else None
