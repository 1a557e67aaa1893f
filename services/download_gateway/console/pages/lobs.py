"""The lines of business: making one, and editing its SOP."""

from collections.abc import Mapping
from typing import Literal

from fastapi import Request, Response

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.supervisor_router.lobs import (
    MAX_LOB_BYTES,
    OUTCOMES,
    ListLobs,
    LobChanged,
    PutLob,
    PutSop,
)
from counterfoil_contracts.supervisor_router.sops import InvalidSop
from counterfoil_contracts.supervisor_router.trials import TrySop
from counterfoil_contracts.validation import invalid_field
from download_gateway.console.formats import url
from download_gateway.console.forms import Multiline, Posted, map_refusal, map_row_errors, rows_of
from download_gateway.console.lob_versions import version_to_replace
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor
from download_gateway.http.caller import WantedPage
from download_gateway.http.routing import takes
from download_gateway.http.strictness import reads_form
from download_gateway.routes import routing

router = section_router("routing")

_AGENT_ROWS = reads_form("agents.*.name", "agents.*.description") | takes(MAX_LOB_BYTES)


@router.get("")
async def list_lobs(paging: WantedPage, visitor: CurrentVisitor) -> Response:
    return visitor.render("routing/list.html", lobs=await visitor.ask(ListLobs(paging=paging)))


@router.get("/new")
async def new_lob(visitor: CurrentVisitor) -> Response:
    return visitor.render("routing/new.html")


@router.post("", openapi_extra=_AGENT_ROWS)
async def create_lob(
    lob: Posted[str], request: Request, visitor: CurrentVisitor, sop: Posted[Multiline] = ""
) -> Response:
    typed = rows_of(await request.form(), "agents")
    rows = {path: row for path, row in typed.items() if any(row.values())}
    _check_names(lob, rows)
    map_row_errors(visitor.request, "agents", rows)
    map_refusal(visitor.request, InvalidSop, "sop")
    fields = {"lob": lob, "agents": list(rows.values()), "sop": sop, "replaces": 0}
    try:
        made = await visitor.ask(PutLob.model_validate(fields))
    except LobChanged:
        raise invalid_field("lob", Text("a line of business has this name already")) from None
    return visitor.redirect(url("routing", made.lob), done="lob_created")


@router.get("/{lob}")
async def show_lob(lob: str, visitor: CurrentVisitor) -> Response:
    return visitor.render("routing/lob.html", lob=await routing.get_lob(lob, visitor))


@router.post("/{lob}/sop")
async def edit_sop(
    lob: str,
    action: Posted[Literal["try", "put"]],
    sop: Posted[Multiline],
    replaces: Posted[int],
    visitor: CurrentVisitor,
) -> Response:
    map_refusal(visitor.request, InvalidSop, "sop")
    if action == "try":
        return visitor.render(
            "routing/dry_run.html", dry_run=await visitor.ask(TrySop(lob=lob, sop=sop))
        )
    replaces = await version_to_replace(visitor, lob, replaces, lambda each: each.sop_hash)
    await visitor.ask(PutSop(lob=lob, sop=sop, replaces=replaces))
    return visitor.redirect(url("routing", lob), done="live")


def _check_names(lob: str, rows: Mapping[str, Mapping[str, str]]) -> None:
    """The command checks the agents as one list, so it can't say which row is at fault."""
    if lob.strip() in (".", ".."):  # a browser would resolve it, and never reach the page
        raise invalid_field("lob", Text("use a letter or a digit"))
    if not rows:
        raise invalid_field("agents.0.name", Text("give at least one agent"))
    taken = set(OUTCOMES)
    for path, row in rows.items():
        if (name := row.get("name", "").casefold()) and name in taken:
            raise invalid_field(f"{path}.name", Text("this name is taken"))
        taken.add(name)
