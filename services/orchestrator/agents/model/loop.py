"""The exchange with a model: its requests for tools, their results, and its last words.

Each model call is a recorded step. A run that starts again reads the steps that it has made, so it
neither pays for them again nor gets other replies.
"""

import asyncio
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json, to_json

from counterfoil_contracts.i18n import Text, render_all
from counterfoil_contracts.refusals import Forbidden, InvalidRequest, Problem, Refusal
from counterfoil_runtime.language_model import (
    Completion,
    ModelFailed,
    ModelMessage,
    ToolRequest,
    ToolResult,
)
from orchestrator.agents.grounding import Observation, objections
from orchestrator.agents.model import evidence, prompt
from orchestrator.agents.model.toolset import Toolset
from orchestrator.calls import results
from orchestrator.calls.turn import RecordedTurn
from orchestrator.records import model_calls
from orchestrator.records.authority import require_authority
from orchestrator.records.history import ConversationHistory
from orchestrator.records.model_calls import ModelCallRow, ModelExchange, Outcomes

_MAX_WORDS_BYTES = 24_000
_LISTED = 8  # of a reply's objections and tools, in the trace


class ModelLoop:
    def __init__(
        self,
        turn: RecordedTurn,
        history: ConversationHistory,
        toolset: Toolset,
        opening: Sequence[ModelMessage],
        given: Sequence[Observation],
    ) -> None:
        self.refusals: list[tuple[ToolRequest, Problem]] = []
        """Those that no later call has made good."""
        self.finished = False
        """Whether the model came to an answer, even one that was objected to."""
        self._turn = turn
        self._history = history
        self._toolset = toolset
        self._messages = list(opening)
        self._given = list(given)

    async def last_words(self) -> str | None:
        """None if the model fails, reaches a bound, or is objected to again after a correction."""
        turn = self._turn
        recorded = await model_calls.of_run(turn.reads, turn.record.id) if turn.resumed else []
        requests: Sequence[ToolRequest] = ()
        corrected = False
        for number in range(max(turn.state.settings.run_model_turns, len(recorded))):
            step = (
                recorded[number] if number < len(recorded) else await self._step(number, requests)
            )
            if step is None or step.exchange is None:
                return None
            if number < len(recorded):
                self._replay(step, step.exchange.told, requests)
            if step.error:
                return None
            self._messages.append(reply := step.exchange.reply)
            if requests := reply.tool_requests:
                continue
            if corrected or not step.objections:
                self.finished = True
                return None if step.objections else _bounded(reply.text)
            self._messages.append(prompt.correction(step.objections))
            corrected = True
        return None

    def _replay(self, step: ModelCallRow, told: Outcomes, requests: Sequence[ToolRequest]) -> None:
        turn = self._turn
        turn.asked_a_model = True
        turn.tokens.spent += step.tokens
        turn.calls += map(turn.replay.left.pop, told.call_ids)
        self._tell(requests, told)

    async def _step(self, number: int, requests: Sequence[ToolRequest]) -> ModelCallRow | None:
        """Makes the calls that the model asked for, and asks it again. None at the token limit."""
        turn = self._turn
        self._tell(requests, told := await self._call_tools(requests))
        if turn.tokens.spent >= turn.tokens.limit:
            return None
        await require_authority(turn.reads, turn.record)
        turn.asked_a_model, started_at = True, turn.now
        reply, error = await self._complete()
        step = ModelCallRow(
            run_id=turn.record.id,
            number=number,
            exchange=ModelExchange(told=told, reply=reply),
            tools=tuple(request.name[:64] for request in reply.tool_requests[:_LISTED]),
            # An endpoint that reports no usage must not escape the cap.
            tokens=reply.tokens or (0 if error else len(to_json(self._messages)) // 4),
            error=error,
            started_at=started_at,
            duration_ms=round((turn.now - started_at).total_seconds() * 1000),
            objections=() if error or reply.tool_requests else await self._objections(reply.text),
        )
        async with turn.lease.step() as work:
            await model_calls.insert(work.db, step)
        turn.tokens.spent += step.tokens
        return step

    async def _complete(self) -> tuple[Completion, Text | None]:
        model = self._turn.state.model
        assert model
        try:
            return await model.complete(self._messages, tools=self._toolset.specs), None
        except ModelFailed as failure:
            return Completion(tokens=failure.tokens), failure.detail

    async def _objections(self, words: str) -> tuple[Text, ...]:
        known = await evidence.gather(self._turn, self._history, self._given)
        found = await asyncio.to_thread(objections, _bounded(words), known)
        return tuple(
            Text("“{sentence}”: {reason}", sentence=each.sentence[:300], reason=each.reason)
            for each in found[:_LISTED]
        )

    async def _call_tools(self, requests: Sequence[ToolRequest]) -> Outcomes:
        turn, before = self._turn, len(self._turn.calls)
        early = [self._early_refusal(request) for request in requests]
        valid = [request for request, refusal in zip(requests, early, strict=True) if not refusal]
        made = iter(await turn.call_all((each.name, _arguments(each)) for each in valid))
        outcomes = [refusal or next(made) for refusal in early]
        return Outcomes(
            call_ids=tuple(call.id for call in turn.calls[before:]),
            refusals=tuple(o.problem() if isinstance(o, Refusal) else None for o in outcomes),
        )

    def _early_refusal(self, request: ToolRequest) -> Refusal | None:
        if self._toolset.only is not None and request.name not in self._toolset.only:
            return Forbidden(Text("This skill may not use {tool}.", tool=request.name[:200]))
        if _arguments(request) is None:
            return InvalidRequest(Text("The arguments are not JSON."))
        return None

    def _tell(self, requests: Sequence[ToolRequest], told: Outcomes) -> None:
        turn = self._turn
        succeeded = (call for call in turn.calls if call.id in told.call_ids and not call.error)
        for request, refusal in zip(requests, told.refusals, strict=True):
            content: object
            if refusal:
                self.refusals.append((request, refusal))
                self._given.append(evidence.refused(turn, request, _arguments(request)))
                content = {"error": render_all(refusal.model_dump(), "en")}
            else:
                self.refusals = [each for each in self.refusals if not _makes_good(request, *each)]
                content = results.shown_to_a_model(turn, next(succeeded))
            self._messages.append(ToolResult(request, prompt.as_data(content)))


def _makes_good(done: ToolRequest, refused: ToolRequest, refusal: Problem) -> bool:
    """Whether a call is the refused one again, as it was or with its arguments corrected."""
    corrected = refusal.code == InvalidRequest.code
    return done.name == refused.name and (corrected or _arguments(done) == _arguments(refused))


def _arguments(request: ToolRequest) -> Any:
    try:
        return from_json(request.arguments or "{}", allow_inf_nan=False)
    except ValueError:
        return None


def _bounded(words: str) -> str:
    """Cut at the end of a line, and so never inside a figure."""
    if len(encoded := words.strip().encode()) <= _MAX_WORDS_BYTES:
        return words.strip()
    return encoded[:_MAX_WORDS_BYTES].decode(errors="ignore").rpartition("\n")[0] + "\n…"
