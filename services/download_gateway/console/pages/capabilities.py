import shlex

from fastapi import Request, Response

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.capabilities import (
    GetCapability,
    Kind,
    ListCapabilities,
    RegisterCapability,
    RemoveCapability,
    ReviewCapability,
)
from counterfoil_contracts.orchestrator.runs import Level
from counterfoil_contracts.validation import invalid_field
from counterfoil_contracts.values import Paging
from download_gateway.console.formats import url
from download_gateway.console.forms import FormModel, Posted, lines_of, map_errors
from download_gateway.console.role_choices import role_choices
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.strictness import reads_form

router = section_router("capabilities")


class _ReviewForm(FormModel):
    name: str
    active: bool | None = None
    reviewed: bool | None = None
    level: Level | None = None


class _ServerForm(FormModel):
    name: str
    address: str
    secrets: str = ""
    description: str = ""
    examples: str = ""
    role: str = ""
    active: bool = True
    timeout_seconds: float = 20
    exists: bool = False


@router.get("")
async def list_capabilities(
    visitor: CurrentVisitor, kind: Kind | None = None, cursor: str | None = None
) -> Response:
    page = await visitor.ask(ListCapabilities(kind=kind, paging=Paging(cursor=cursor, limit=200)))
    roles = await role_choices(visitor)
    return visitor.render("system/capabilities.html", capabilities=page, kind=kind, roles=roles)


@router.get("/{name:path}")
async def show_capability(name: str, visitor: CurrentVisitor) -> Response:
    shown = await visitor.ask(GetCapability(name=name))
    server = shown.mcp_server
    return visitor.render(
        "system/capability.html",
        capability=shown,
        address=server and (server.url or shlex.join(server.command)),
        roles=await role_choices(visitor),
    )


@router.post("")
async def review(
    form: Posted[_ReviewForm],
    visitor: CurrentVisitor,
    kind: Kind | None = None,
    within: str | None = None,
) -> Response:
    await visitor.ask(ReviewCapability(**dict(form)))
    if within:
        return visitor.redirect(url("capabilities", within), done="saved")
    return visitor.redirect(router.prefix, kind=kind, done="saved")


@router.post(
    "/settings", openapi_extra=reads_form("name", "approver", "examples", "secrets", "url")
)
async def change_settings(request: Request, visitor: CurrentVisitor) -> Response:
    """The form has only the fields that fit its capability, and an empty one clears a setting."""
    form = {name: str(value) for name, value in (await request.form()).items()}
    given: dict[str, object] = dict(form)
    if "examples" in form:
        given["examples"] = lines_of(form["examples"])
    if "secrets" in form:
        given["secrets"] = _secrets_of(form["secrets"])
    changed = await visitor.ask(ReviewCapability.model_validate(given))
    return visitor.redirect(url("capabilities", changed.name), done="saved")


@router.post("/servers")
async def save_server(
    form: Posted[_ServerForm], request: Request, visitor: CurrentVisitor
) -> Response:
    names = {"url": "address", "command": "address", "secrets": "secrets"}
    names["timeout_seconds"] = "timeout_seconds"
    map_errors(request, {f"mcp_server.{field}": name for field, name in names.items()})
    server = {"secrets": _secrets_of(form.secrets), "timeout_seconds": form.timeout_seconds}
    given = form.model_dump(include={"name", "description", "role", "active"})
    given |= {"examples": lines_of(form.examples), "mcp_server": server | _transport(form.address)}
    command = RegisterCapability.model_validate(given)
    if not form.exists and await visitor.if_allowed(GetCapability(name=command.name)):
        cause = Text("The name {name} is in use or reserved. Choose another.", name=command.name)
        raise invalid_field("name", cause)
    await visitor.ask(command)
    return visitor.redirect(url("capabilities", command.name), done="saved")


@router.post("/remove")
async def remove(name: Posted[str], visitor: CurrentVisitor) -> Response:
    await visitor.ask(RemoveCapability(name=name))
    return visitor.redirect(router.prefix, done="deleted")


def _transport(address: str) -> dict[str, object]:
    """A command is split as a shell would split it, but no shell runs it."""
    try:
        words = shlex.split(address)
    except ValueError:
        raise invalid_field("address", Text("a quotation mark is not closed")) from None
    return {"url": address.strip()} if words and "://" in words[0] else {"command": words}


def _secrets_of(text: str) -> dict[str, str]:
    pairs = [line.partition("=") for line in lines_of(text)]
    if not all(key and name for key, _, name in pairs):
        raise invalid_field("secrets", Text("write each line as in Authorization=crm"))
    return {key.strip(): name.strip() for key, _, name in pairs}
