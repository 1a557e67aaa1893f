"""A LOB's agents. They are edited one at a time, so two people rarely get in each other's way."""

import asyncio

from fastapi import Response, UploadFile

from counterfoil.routing_formats import parse_cards
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.supervisor_router.lobs import (
    MAX_LOB_BYTES,
    Card,
    EditAgents,
    GetLob,
    Lob,
    LossesNotAccepted,
    SourceNotAllowed,
)
from download_gateway.console.formats import url
from download_gateway.console.forms import (
    FormModel,
    Multiline,
    Posted,
    lines_of,
    map_errors,
    map_refusal,
)
from download_gateway.console.routing import section_router
from download_gateway.console.typed_lines import one_line, show_list
from download_gateway.console.visitor import CurrentVisitor, Visitor
from download_gateway.http.routing import takes
from download_gateway.http.uploads import FORM_BYTES

router = section_router("routing")


class AgentForm(FormModel):
    since: int
    was: str | None = None
    """The agent's name when the edit began. None for a new agent."""
    name: str
    description: Multiline = ""
    examples: str = ""
    url: str | None = None
    is_builtin: bool = False
    accept_losses: bool = False

    def card(self, old: Card | None) -> Card:
        """An example that has line breaks is shown on one line, and keeps them unless edited."""
        stored = {one_line(text): text for text in old.examples} if old else {}
        return Card(
            name=self.name,
            description=self.description,
            examples=tuple(stored.get(line, line) for line in lines_of(self.examples)),
            url=self.url,
            is_builtin=self.is_builtin,
        )


@router.get("/{lob}/agents")
async def list_agents(lob: str, visitor: CurrentVisitor) -> Response:
    found = await visitor.ask(GetLob(lob=lob))
    return visitor.render("routing/agents.html", lob=found, max_bytes=MAX_LOB_BYTES)


@router.get("/{lob}/agent")
async def show_agent(lob: str, visitor: CurrentVisitor, name: str | None = None) -> Response:
    """The name is a parameter, since it may have a slash. Without one, the agent is new."""
    found = await visitor.ask(GetLob(lob=lob))
    card = _card_of(found, name) if name else None
    examples = show_list(card.examples) if card else ""
    return visitor.render("routing/agent.html", lob=found, card=card, examples=examples)


@router.post("/{lob}/agent", openapi_extra=takes(MAX_LOB_BYTES))
async def save_agent(lob: str, form: Posted[AgentForm], visitor: CurrentVisitor) -> Response:
    map_errors(visitor.request, {"add.0.name": "name", "add": "name"})
    map_refusal(visitor.request, SourceNotAllowed, "url")
    seen = await visitor.ask(GetLob(lob=lob, version_no=form.since))
    old = _card_of(seen, form.was) if form.was else None
    edit = EditAgents(
        lob=lob,
        remove=(old.name,) if old else (),
        add=(form.card(old),),
        since=form.since,
        accept_losses=form.accept_losses,
    )
    return await _apply(edit, visitor)


@router.post("/{lob}/agents/remove")
async def remove_agent(
    lob: str,
    name: Posted[str],
    since: Posted[int],
    visitor: CurrentVisitor,
    accept_losses: Posted[bool] = False,
) -> Response:
    edit = EditAgents(lob=lob, remove=(name,), since=since, accept_losses=accept_losses)
    return await _apply(edit, visitor)


@router.post("/{lob}/agents/import", openapi_extra=takes(MAX_LOB_BYTES + FORM_BYTES))
async def import_agents(
    lob: str,
    file: UploadFile,
    since: Posted[int],
    visitor: CurrentVisitor,
    accept_losses: Posted[bool] = False,
) -> Response:
    map_refusal(visitor.request, InvalidRequest, "file")
    cards = await asyncio.to_thread(parse_cards, await file.read(), file.filename or "")
    seen = await visitor.ask(GetLob(lob=lob, version_no=since))
    names = {card.name.casefold() for card in cards}
    replaced = tuple(card.name for card in seen.agents if card.name.casefold() in names)
    edit = EditAgents(lob=lob, remove=replaced, add=cards, since=since, accept_losses=accept_losses)
    return await _apply(edit, visitor)


async def _apply(edit: EditAgents, visitor: Visitor) -> Response:
    """An edit with losses is answered with them, and a button that sends its form again."""
    try:
        await visitor.ask(edit)
    except LossesNotAccepted as refusal:
        losses = refusal.members["losses"]
        return visitor.render("routing/losses.html", edit=edit, losses=losses)
    return visitor.redirect(url("routing", edit.lob, "agents"), done="live")


def _card_of(lob: Lob, name: str) -> Card:
    if card := next((card for card in lob.agents if card.name == name), None):
        return card
    raise NotFound(Text("{lob} has no agent {agent}.", lob=lob.lob, agent=name))
