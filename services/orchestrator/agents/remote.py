"""Hands a message to another LOB's agent over A2A, and keeps that agent's context."""

from functools import partial
from typing import Literal

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.calls import CapabilityOff, OutcomeUnknown, ToolFailed
from counterfoil_contracts.orchestrator.runs import Json
from counterfoil_contracts.supervisor_router.lobs import GetLob
from counterfoil_runtime.a2a_client import A2aFailed, A2aMessage, send_message
from counterfoil_runtime.telemetry import carrier
from counterfoil_skills import Call, Reply, Tool
from orchestrator.calls.call import RecordedCall
from orchestrator.calls.turn import RecordedTurn
from orchestrator.records.run_rows import CallRow


class Handover(Model):
    message: str
    context_id: str | None = None
    task_id: str | None = None
    metadata: Json = {}


class RemoteAnswer(Model):
    text: str
    context_id: str | None
    task_id: str | None
    """Set while the agent's task waits for the next message."""
    state: Literal["succeeded", "blocked", "failed"]

    def memory(self) -> Json:
        return {"context_id": self.context_id, "task_id": self.task_id}


def tool_for(lob: str, agent: str, url: str | None) -> Tool[Handover, RemoteAnswer]:
    name = f"{lob}:{agent}"
    send = partial(_send, name, url)
    return Tool(
        name=name,
        description="",
        level="draft_write",
        arguments=Handover,
        output=RemoteAnswer,
        run=send,
        reply=_reply,
        external=True,
        kind="a2a",
    )


async def tool_named(turn: RecordedTurn, name: str) -> Tool[Handover, RemoteAnswer]:
    lob, _, agent = name.partition(":")
    cards = (await turn.context.ask(GetLob(lob=lob))).agents
    return tool_for(lob, agent, next((card.url for card in cards if card.name == agent), None))


async def hand_over(tool: Tool[Handover, RemoteAnswer], memory: Json, turn: RecordedTurn) -> Reply:
    request = turn.request
    metadata = request.context.model_dump(mode="json", exclude_defaults=True, exclude={"lob"})
    if request.attachments:
        metadata["attachments"] = [each.model_dump(mode="json") for each in request.attachments]
    handover = Handover.model_validate(memory | {"message": request.message, "metadata": metadata})
    try:
        answer = await turn.call(tool, handover)
    except ToolFailed:
        turn.remember(memory | {"task_id": None})  # the agent may have restarted, and lost it
        raise
    turn.remember(answer.memory())
    return _reply(answer)


def memory_of(row: CallRow) -> Json:
    return RemoteAnswer.model_validate(row.response_json).memory()


def _reply(answer: RemoteAnswer) -> Reply:
    return Reply(answer=answer.text, status=answer.state)


async def _send(name: str, url: str | None, handover: Handover, call: Call) -> RemoteAnswer:
    if url is None:
        raise CapabilityOff(
            Text("The card of {name} has no url, so no message can reach it.", name=name)
        )
    message = A2aMessage(
        str(call.id), handover.message, handover.context_id, handover.task_id, handover.metadata
    )
    policy = RecordedCall.of(call).state.settings.agent_policy
    try:
        reply = await send_message(url, message, policy, carrier())
    except A2aFailed as error:
        cause = error.detail
        if error.delivered:
            raise OutcomeUnknown(
                Text("{name} got the message but gave no answer. {cause}", name=name, cause=cause)
            ) from None
        raise ToolFailed(
            Text("{name} did not take the message. {cause}", name=name, cause=cause)
        ) from None
    return RemoteAnswer(
        text=reply.text or reply.state,
        context_id=reply.context_id,
        task_id=reply.task_id,
        state=reply.state,
    )
