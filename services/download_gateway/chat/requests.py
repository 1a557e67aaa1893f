"""Reads a request for a chat completion. Unlike elsewhere, a field that we don't use is ignored."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from uuid import UUID

from pydantic import Field

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.chats import MAX_EARLIER_TURNS, EarlierTurn, digest_of
from counterfoil_contracts.validation import invalid_field

# Each of our answers ends with a link to its run, which is how a history tells where it stands.
_RUN_LINK = re.compile(r"/console/runs/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")


class ContentPart(Model):
    type: str
    text: str = ""


class ChatMessage(Model):
    role: str
    content: str | tuple[ContentPart, ...] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, tuple):
            return "\n".join(part.text for part in self.content if part.type == "text").strip()
        return (self.content or "").strip()

    @property
    def has_attachments(self) -> bool:
        return isinstance(self.content, tuple) and any(part.type != "text" for part in self.content)


class StreamOptions(Model):
    include_usage: bool | None = None


class ChatRequest(Model):
    model: str = Field(max_length=200)
    messages: tuple[ChatMessage, ...]
    stream: bool | None = None
    stream_options: StreamOptions | None = None

    def question(self) -> str:
        """The last message, which is the only one that is run."""
        spoken = self._spoken()
        if not spoken or spoken[-1].role != "user":
            raise invalid_field("messages", Text("the last message must be the user's"))
        if spoken[-1].has_attachments:
            cause = Text("only text is read here; attach files in the console")
            raise invalid_field("messages", cause)
        return spoken[-1].text

    def earlier_turns(self) -> tuple[EarlierTurn, ...]:
        return tuple(islice(self._linked_turns(), MAX_EARLIER_TURNS))[::-1]

    def has_history(self) -> bool:
        """A greeting that the client put first is none."""
        return any(self._exchanges())

    def _linked_turns(self) -> Iterator[EarlierTurn]:
        for asked, answer in self._exchanges():
            if not (links := _RUN_LINK.findall(answer.text)):
                return
            yield EarlierTurn(message_sha256=digest_of(asked.text), run_id=UUID(links[-1]))

    def _exchanges(self) -> Iterator[tuple[ChatMessage, ChatMessage]]:
        """The latest first. A message whose request failed or was stopped has no answer."""
        spoken = self._spoken()[::-1]
        for answer, asked in pairwise(spoken):
            if (asked.role, answer.role) == ("user", "assistant"):
                yield asked, answer

    def _spoken(self) -> list[ChatMessage]:
        return [m for m in self.messages if m.role == "user" or (m.role == "assistant" and m.text)]
