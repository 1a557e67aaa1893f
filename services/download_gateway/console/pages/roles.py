from fastapi import Response

from counterfoil_contracts.download_gateway import NameTaken
from counterfoil_contracts.orchestrator.roles import CreateRole, ListRoles, RemoveRole
from download_gateway.console.forms import FormModel, Posted, map_refusal
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor

router = section_router("roles")


class _RoleForm(FormModel):
    name: str = ""
    description: str = ""


@router.get("")
async def list_roles(visitor: CurrentVisitor) -> Response:
    return visitor.render("system/roles.html", roles=(await visitor.ask(ListRoles())).items)


@router.post("")
async def create_role(form: Posted[_RoleForm], visitor: CurrentVisitor) -> Response:
    map_refusal(visitor.request, NameTaken, "name")
    await visitor.ask(CreateRole(**dict(form)))
    return visitor.redirect(router.prefix, done="saved")


@router.post("/{name}/delete")
async def remove_role(name: str, visitor: CurrentVisitor) -> Response:
    await visitor.ask(RemoveRole(name=name))
    return visitor.redirect(router.prefix, done="deleted")
