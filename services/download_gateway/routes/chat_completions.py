"""The routes with which an OpenAI client talks to the assistant."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.chats import StartChatTurn
from counterfoil_contracts.orchestrator.runs import Run
from counterfoil_contracts.refusals import NotFound, Refusal
from download_gateway.chat.answers import AnswerWriter
from download_gateway.chat.markdown import Markdown
from download_gateway.chat.replies import MODEL, PREFIX, ChatModel, ChatModels, Completion
from download_gateway.chat.requests import ChatRequest
from download_gateway.http.caller import Caller, CurrentCaller
from download_gateway.http.origin import origin_of
from download_gateway.http.progress import (
    EVENT_STREAM,
    KEEP_ALIVE,
    event,
    read_run,
    unbuffered,
    watch,
)
from download_gateway.http.routing import Guarded, takes

router = APIRouter(
    prefix=PREFIX,
    tags=["Chat clients"],
    route_class=Guarded,
    responses={"default": {"description": "A refusal, in the shape of OpenAI's errors"}},
)

MAX_HISTORY_BYTES = 4 * 1024 * 1024
_TAKES_HISTORY = takes(MAX_HISTORY_BYTES, {"application/json": {"schema": {"type": "object"}}})


class ModelNotFound(NotFound):
    code = "model_not_found"


@router.get("/models")
async def list_chat_models() -> ChatModels:
    return ChatModels()


@router.get("/models/{model}")
async def get_chat_model(model: str) -> ChatModel:
    _require_ours(model)
    return ChatModel()


@router.post(
    "/chat/completions",
    response_model=None,
    responses={200: {"content": {EVENT_STREAM: {}}}},
    openapi_extra=_TAKES_HISTORY,
)
async def complete_chat(request: Request, caller: CurrentCaller) -> Response:
    """OpenAI's Chat Completions, for the model `counterfoil`. Only the last message is run."""
    chat = ChatRequest.model_validate_json(await request.body())
    _require_ours(chat.model)
    # OpenAI's libraries number their tries, and a repeat under a key is found by that key.
    first_try = request.headers.get("x-stainless-retry-count") == "0" or caller.idempotency_key
    turn = await caller.ask(
        StartChatTurn(
            message=chat.question(), earlier=chat.earlier_turns(), first_try=bool(first_try)
        )
    )
    writer = AnswerWriter(turn, chat.has_history(), Markdown(origin_of(request)))
    completion = Completion(turn.run_id, int(caller.gateway.runtime.clock().timestamp()))
    answer = _Answer(caller, writer, completion)
    if not chat.stream:
        return unbuffered(answer.whole(), "application/json")
    return unbuffered(
        answer.chunks(bool(chat.stream_options and chat.stream_options.include_usage))
    )


def _require_ours(model: str) -> None:
    if model != MODEL:
        raise ModelNotFound(
            Text("There is no model {model}. Ask for {ours}.", model=model, ours=MODEL)
        )


@dataclass
class _Answer:
    """Once a run has started, the client gets neither silence nor an error, or it would retry."""

    caller: Caller
    writer: AnswerWriter
    completion: Completion
    run: Run | None = None

    async def whole(self) -> AsyncIterator[str]:
        async for _ in self._wait():
            yield "\n"  # JSON may begin with white space
        yield self.completion.whole(self.writer.write(self.run), self._tokens())

    async def chunks(self, with_usage: bool) -> AsyncIterator[str]:
        yield event(self.completion.chunk(role="assistant", content=""))
        async for _ in self._wait():
            yield KEEP_ALIVE
        yield event(self.completion.chunk(content=self.writer.write(self.run)))
        yield event(self.completion.chunk("stop"))
        if with_usage:
            yield event(self.completion.usage_chunk(self._tokens()))
        yield event("[DONE]")

    async def _wait(self) -> AsyncIterator[None]:
        """Yields every few seconds, and sets `run` if it ends in time."""
        with suppress(Refusal):
            async for progress in watch(self.caller, self.completion.run_id):
                if progress.status == "running":
                    yield
                else:
                    self.run = await read_run(self.caller, progress.run_id)

    def _tokens(self) -> int:
        return self.run.trace_summary.tokens if self.run else 0
