"""A LOB's scope threshold, and the source that its SOP is read from."""

from typing import Annotated

from fastapi import Response
from pydantic import BeforeValidator

from counterfoil_contracts.supervisor_router.lobs import (
    GetLob,
    PutScopeThreshold,
    PutSopSource,
    Source,
    SourceNotAllowed,
    SourceUnreadable,
)
from counterfoil_contracts.supervisor_router.sops import InvalidSop
from counterfoil_text import plain
from download_gateway.console.formats import url
from download_gateway.console.forms import FormModel, Posted, map_refusal
from download_gateway.console.lob_versions import version_to_replace
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor

router = section_router("routing")

_Decimal = Annotated[float, BeforeValidator(lambda typed: plain(typed).replace("。", "."))]
"""A Chinese keyboard types 0。45, or full-width digits."""


class SourceForm(FormModel):
    """Without a `url`, it ends the watch."""

    replaces: int
    url: str | None = None
    cache_ttl: float = Source.model_fields["cache_ttl"].default


@router.get("/{lob}/settings")
async def show_settings(lob: str, visitor: CurrentVisitor) -> Response:
    return visitor.render("routing/settings.html", lob=await visitor.ask(GetLob(lob=lob)))


@router.post("/{lob}/threshold")
async def put_threshold(
    lob: str,
    replaces: Posted[int],
    visitor: CurrentVisitor,
    scope_threshold: Posted[_Decimal | None] = None,
) -> Response:
    replaces = await version_to_replace(visitor, lob, replaces, lambda each: each.scope_threshold)
    await visitor.ask(
        PutScopeThreshold(lob=lob, scope_threshold=scope_threshold, replaces=replaces)
    )
    return visitor.redirect(url("routing", lob, "settings"), done="live")


@router.post("/{lob}/source")
async def put_source(lob: str, form: Posted[SourceForm], visitor: CurrentVisitor) -> Response:
    for refusal in (SourceNotAllowed, SourceUnreadable, InvalidSop):
        map_refusal(visitor.request, refusal, "url")
    source = Source(url=form.url, cache_ttl=form.cache_ttl) if form.url else None
    replaces = await version_to_replace(
        visitor, lob, form.replaces, lambda each: (each.sop_source, source and each.sop_hash)
    )
    await visitor.ask(PutSopSource(lob=lob, sop_source=source, replaces=replaces))
    return visitor.redirect(url("routing", lob, "settings"), done="live")
