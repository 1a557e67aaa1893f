"""Messages to an A2A agent and its replies, to and from the SDK's types."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from counterfoil_runtime.file_parts import FilePart, LinkPart

if TYPE_CHECKING:
    from a2a.types import Message, Part, Task

_EXACT = 2**53


@dataclass(frozen=True)
class A2aMessage:
    id: str
    text: str
    context_id: str | None = None
    task_id: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    data: tuple[Any, ...] = ()
    files: tuple[FilePart, ...] = ()


@dataclass(frozen=True)
class A2aReply:
    text: str
    context_id: str | None
    task_id: str | None = None
    """Set while the agent's task works, or waits for the next message."""
    state: Literal["succeeded", "blocked", "failed", "working"] = "succeeded"
    data: tuple[Any, ...] = ()
    files: tuple[FilePart | LinkPart, ...] = ()
    question: str | None = None
    """Of a task that is blocked, a digest that tells this question from its next one."""
    has_task: bool = True
    """False if the agent answered with a message alone."""


def to_sdk(message: A2aMessage) -> "Message":
    from a2a.helpers import new_data_part
    from a2a.types import Message, Part, Role

    parts = [
        *map(new_data_part, message.data),
        *(Part(raw=f.content, filename=f.name, media_type=f.media_type) for f in message.files),
    ]
    outgoing = Message(
        message_id=message.id,
        context_id=message.context_id,
        task_id=message.task_id,
        role=Role.ROLE_USER,
        parts=[Part(text=message.text), *parts],
    )
    outgoing.metadata.update(message.metadata)
    return outgoing


def reply_of_task(task: "Task") -> A2aReply:
    from a2a.types import TaskState

    parts = [part for holder in (*task.artifacts, task.status.message) for part in holder.parts]
    reply = replace(reply_of_parts(parts, task.context_id or None), has_task=True)
    match task.status.state:
        case TaskState.TASK_STATE_COMPLETED:
            return reply
        case TaskState.TASK_STATE_SUBMITTED | TaskState.TASK_STATE_WORKING:
            return replace(reply, task_id=task.id, state="working")
        case TaskState.TASK_STATE_INPUT_REQUIRED | TaskState.TASK_STATE_AUTH_REQUIRED:
            question = hashlib.sha256(task.status.SerializeToString(deterministic=True))
            return replace(reply, task_id=task.id, state="blocked", question=question.hexdigest())
    return replace(reply, state="failed")


def reply_of_parts(parts: Iterable["Part"], context_id: str | None) -> A2aReply:
    from a2a.helpers import get_data_parts, get_text_parts

    listed = list(parts)
    files = (
        FilePart(part.filename, part.media_type, part.raw)
        if part.HasField("raw")
        else LinkPart(part.filename, part.url)
        for part in listed
        if part.WhichOneof("content") in ("raw", "url")
    )
    return A2aReply(
        "\n".join(filter(None, get_text_parts(listed))),
        context_id,
        data=tuple(map(_with_integers, get_data_parts(listed))),
        files=tuple(files),
        has_task=False,
    )


def _with_integers(value: Any) -> Any:
    """The protocol's numbers are all floats, so room 412 arrives as 412.0."""
    match value:
        case dict():
            return {key: _with_integers(item) for key, item in sorted(value.items())}
        case list():
            return [*map(_with_integers, value)]
        case float() if value.is_integer() and abs(value) <= _EXACT:
            return int(value)
    return value
