"""Lets a language model answer with tools, within limits. The skill's answer is the fallback."""

from collections.abc import Awaitable, Callable
from typing import Any

from pydantic_core import from_json, to_json

from counterfoil_contracts.i18n import Text, render_all
from counterfoil_contracts.orchestrator.calls import OutcomeUnknown, RunBudgetSpent, RunRevoked
from counterfoil_contracts.orchestrator.runs import Citation
from counterfoil_contracts.refusals import InvalidRequest, Refusal
from counterfoil_runtime.language_model import (
    Completion,
    Instructions,
    ModelFailed,
    ModelMessage,
    ToolRequest,
    ToolResult,
    ToolSpec,
    UserMessage,
)
from counterfoil_skills import Reply, Tool
from counterfoil_text.data_files import data_file
from orchestrator.agents.grounding import Evidence, Observation, objections
from orchestrator.calls import results
from orchestrator.calls.recorder import output_of
from orchestrator.calls.replay import Interrupted
from orchestrator.calls.turn import RecordedTurn
from orchestrator.records import origins
from orchestrator.records.authority import require_authority
from orchestrator.records.history import ConversationHistory
from orchestrator.records.run_rows import CallRow

_PROMPT = data_file("orchestrator.agents", "system_prompt.md")
_RESULT_CHARACTERS = 30_000
_RUN_PYTHON = "run_python"  # it changes only the run's own workspace


async def answer(
    history: ConversationHistory,
    fallback: Callable[[RecordedTurn], Awaitable[Reply]],
    wants_file: bool,
    turn: RecordedTurn,
) -> Reply:
    stored = await results.stored(turn) if turn.record.ancestors else []
    handed = [results.shown_to_a_model(turn, row) for row in stored]
    if history.exchanges:
        async with turn.lease.step() as work:
            await origins.mark_read(work.db, turn.record.id)
    try:
        text = await _converse(turn, _opening(turn, history, handed))
    except ModelFailed:
        text = None
    done = [call for call in turn.calls if call.status == "succeeded"]
    files = [file for call in done for file in call.files]
    outputs = [*handed, *render_all([call.response_json for call in done], turn.run.language)]
    seen = [Observation("", "", None, output, "read") for output in outputs]
    if text and seen and not objections(text, Evidence(seen, turn.request.message, turn.run.today)):
        failed = any(call.error and call.error.status >= 424 for call in turn.calls)
        return Reply(answer=text, citations=_citations(turn), degraded=failed)
    if files:
        saved = Text.lines(map(results.file_ready, files))
        return Reply(answer=saved, citations=_citations(turn), degraded=True)
    if text and wants_file:
        return Reply(answer=text)  # with no receipt behind it, the run will not succeed
    # The fallback would keep silent about what the model has changed, or change it again.
    if changes := [await _answer_for(turn, call) for call in done if _changes_something(call)]:
        return Reply(answer=Text.lines(changes), citations=_citations(turn), degraded=True)
    reply = await fallback(turn)
    return reply.model_copy(update={"degraded": text is None or reply.status != "blocked"})


def _changes_something(call: CallRow) -> bool:
    return call.permission_level != "read" and call.tool_name != _RUN_PYTHON


async def _answer_for(turn: RecordedTurn, call: CallRow) -> Text:
    tool: Tool[Any, Any] = await turn.allow(call.tool_name)
    return tool.reply_to(output_of(tool, call), turn.run.language).answer


async def _converse(turn: RecordedTurn, messages: list[ModelMessage]) -> str | None:
    """The model's last words, or None if it reaches a bound first."""
    model, settings = turn.state.model, turn.state.settings
    assert model
    for _ in range(settings.run_model_turns):
        if turn.tokens.spent >= turn.tokens.limit:
            break
        await require_authority(turn.reads, turn.record)
        completion = await model.complete(messages, tools=_described(turn))
        # An endpoint that reports no usage must not escape the cap.
        turn.tokens.spent += completion.tokens or len(to_json(messages)) // 4
        if not completion.tool_requests:
            return completion.text.strip() or None
        messages.append(completion)
        for request in completion.tool_requests:
            content = (await _outcome(turn, request))[:_RESULT_CHARACTERS]
            messages.append(ToolResult(request, content))
    return None


async def _outcome(turn: RecordedTurn, request: ToolRequest) -> str:
    try:
        await turn.call(request.name, _arguments(request))
    except (RunBudgetSpent, RunRevoked, OutcomeUnknown, Interrupted):
        raise  # the model gets no chance to try these again
    except Refusal as refusal:
        return to_json({"error": render_all(refusal.problem().model_dump(), "en")}).decode()
    return to_json(results.shown_to_a_model(turn, turn.calls[-1])).decode()


def _arguments(request: ToolRequest) -> object:
    try:
        return from_json(request.arguments or "{}", allow_inf_nan=False)
    except ValueError:
        raise InvalidRequest(Text("The arguments are not JSON.")) from None


def _opening(
    turn: RecordedTurn, history: ConversationHistory, handed: object
) -> list[ModelMessage]:
    request = turn.request
    context = request.context.model_dump(mode="json", exclude_defaults=True)
    context |= {"attachments": request.attachments, "results": handed}
    prompt = _PROMPT.format(
        today=f"{turn.run.today:%A, %Y-%m-%d}",
        language="Chinese" if turn.run.language == "zh" else "English",
        context=to_json(context).decode()[:_RESULT_CHARACTERS],
    )
    messages: list[ModelMessage] = [Instructions(prompt)]
    for earlier in history.exchanges:
        messages.append(UserMessage(earlier.message))
        messages.append(Completion(text=earlier.result.answer.render(turn.run.language)))
    return [*messages, UserMessage(request.message)]


def _described(turn: RecordedTurn) -> list[ToolSpec]:
    return [ToolSpec(t.name, t.description, t.input_schema()) for t in turn.offers.tools()]


def _citations(turn: RecordedTurn) -> tuple[Citation, ...]:
    seen = {origin.receipt_id: origin for call in turn.calls for origin in call.origins}
    return tuple(map(Citation.of, seen.values()))
