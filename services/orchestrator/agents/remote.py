"""Hands a message to another LOB's agent over A2A, and keeps that agent's context."""

from collections.abc import Iterable
from functools import partial
from urllib.parse import urlsplit
from uuid import UUID

from counterfoil_contracts.artifact_store import File, GetReceipt, ListRevisions
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import ToolFailed
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_contracts.refusals import Refusal, TimedOut, Unavailable
from counterfoil_contracts.supervisor_router.lobs import GetLob
from counterfoil_contracts.values import Paging
from counterfoil_skills import Proposal, Reply, SkillContext, Tool
from counterfoil_skills.wording import Shape, describe_call
from orchestrator.agents.remote_call import Handover, RemoteAnswer, send
from orchestrator.calls.turn import RecordedTurn
from orchestrator.outside_content import describe_data
from orchestrator.records.run_rows import CallRow

_SHOWN = ("attachment_ids", "attachments", "data")
"""The metadata that a proposal shows as files and data."""


def tool_for(lob: str, agent: str, url: str | None) -> Tool[Handover, RemoteAnswer]:
    name = f"{lob}:{agent}"
    return Tool(
        name=name,
        description="",
        level="draft_write",
        arguments=Handover,
        output=RemoteAnswer,
        run=partial(send, name, url),
        reply=_reply,
        propose=partial(_propose, name),
        summarize=partial(_summary, name),
        external=True,
        rendered=("url", "metadata"),  # a run that goes on finds its call, though these differ
        kind="a2a",
    )


async def tool_named(turn: RecordedTurn, name: str) -> Tool[Handover, RemoteAnswer]:
    lob, _, agent = name.partition(":")
    cards = (await turn.context.ask(GetLob(lob=lob))).agents
    return tool_for(lob, agent, next((card.url for card in cards if card.name == agent), None))


async def hand_over(
    tool: Tool[Handover, RemoteAnswer], url: str | None, memory: Json, turn: RecordedTurn
) -> Reply:
    request = turn.request
    metadata = request.context.model_dump(mode="json", exclude_defaults=True, exclude={"lob"})
    if turn.record.source == "event" and "event" in metadata:
        metadata["event"] = metadata.pop("public_event", {})
    if request.attachments:
        metadata["attachments"] = [each.model_dump(mode="json") for each in request.attachments]
    files = {id: await _attached_file(turn, id) for id in request.context.attachment_ids}
    given = {
        "message": request.message,
        "url": url,
        "metadata": metadata,
        "data": [each for each in (metadata.get("data"), request.review_form_values) if each],
        "files": [*filter(None, files.values())],
    }
    try:
        answer = await turn.call(tool, Handover.model_validate(memory | given))
    except ToolFailed:
        turn.remember(memory | {"task_id": None})  # the agent may have restarted, and lost it
        raise
    turn.remember(answer.memory())
    return _reply(answer, unsent=[id for id, file in files.items() if file is None])


def memory_of(row: CallRow) -> Json:
    return RemoteAnswer.model_validate(row.response_json).memory()


async def _attached_file(turn: RecordedTurn, id: UUID) -> File | None:
    """A skill's attachment, such as a receipt, or the latest revision of the account's own file."""
    file = next((each.file for each in turn.request.attachments if each.id == id), None)
    try:
        if file is None:
            latest = ListRevisions(artifact_id=id, paging=Paging(limit=1))
            if not (revisions := (await turn.ask(latest)).items):
                return None
            file = revisions[0]
        wanted = GetReceipt(artifact_id=file.artifact_id, revision=file.revision)
        return (await turn.ask(wanted)).file
    except (Unavailable, TimedOut):
        raise
    except Refusal:
        return None


async def _propose(name: str, handover: Handover, context: SkillContext) -> Proposal:
    shown: Json = {
        "message": handover.message,
        "files": [file.file_name for file in handover.files],
        "data": [*handover.data],
        "context": {key: value for key, value in handover.metadata.items() if key not in _SHOWN},
    }
    titles = {
        "message": Text("Message"),
        "files": Text("Files"),
        "data": Text("Data"),
        "context": Text("Context"),
    }
    shape = Shape.of({"properties": {key: {"title": title} for key, title in titles.items()}})
    given: Json = {key: value for key, value in shown.items() if value}
    host = urlsplit(handover.url or "").netloc.rpartition("@")[2]
    title = Text("Send a message to {name} at {host}", name=name, host=host or "–")
    return Proposal(describe_call(title, given, shape))


def _summary(name: str, answer: RemoteAnswer) -> Text:
    """Only the delivery is a fact. What came of it is the agent's own report."""
    if not answer.has_task:
        return Text("The message was delivered to {name}, which has answered.", name=name)
    return {
        "succeeded": Text(
            "The message was delivered to {name}, which reports its task as completed.", name=name
        ),
        "blocked": Text(
            "The message was delivered to {name}, whose task asks for more.", name=name
        ),
        "failed": Text("The message was delivered to {name}, whose task has failed.", name=name),
    }[answer.state]


def _reply(answer: RemoteAnswer, unsent: Iterable[UUID] = ()) -> Reply:
    notes = (
        Text("The attachment {id} was not sent: you have no such file.", id=id) for id in unsent
    )
    more = [*map(describe_data, answer.data), *answer.lines(), *notes]
    said = Text.lines([answer.text, *more]) if more else answer.text or answer.state
    return Reply(answer=said, status=answer.state)
