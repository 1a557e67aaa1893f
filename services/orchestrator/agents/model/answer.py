"""What the person gets when a model takes part: its checked words, or else the tools' own."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import NotConfirmed
from counterfoil_contracts.orchestrator.runs import Citation
from counterfoil_contracts.refusals import Problem
from counterfoil_runtime.language_model import ToolRequest
from counterfoil_skills import Reply, Skill, Tool
from orchestrator.agents.grounding import Observation, is_question
from orchestrator.agents.model import evidence, prompt
from orchestrator.agents.model.loop import ModelLoop
from orchestrator.agents.model.toolset import Toolset
from orchestrator.calls import results
from orchestrator.calls.recorder import output_of
from orchestrator.calls.turn import RecordedTurn
from orchestrator.records import effects, origins
from orchestrator.records.history import ConversationHistory
from orchestrator.records.run_rows import CallRow

_SHOWN_RESULTS = 3


@dataclass(frozen=True)
class ModelAgent:
    history: ConversationHistory
    skill: Skill | None
    needed: Sequence[str]
    """The tools that the skill's parser would call."""
    owes_file: bool
    fallback: Callable[[RecordedTurn], Awaitable[Reply]]
    """How the message is answered with no model."""

    async def answer(self, turn: RecordedTurn) -> Reply:
        """The executor puts its statement of what was changed before this."""
        loop = await self._begin(turn)
        words = await loop.last_words()
        done = [call for call in turn.calls if call.status == "succeeded"]
        wrote = await _has_written(turn)
        if words and is_question(words):
            return _in_words(turn, words, "blocked")
        lacks_file = self.owes_file and not any(call.files for call in done)
        if words and not lacks_file and (done or loop.refusals or self._knows_without_tools(turn)):
            return _in_words(turn, words, _status(turn, loop.refusals, bool(done), wrote))
        # The fallback could change the same thing again, or ask again for what was rejected.
        if wrote or turn.replay.declined:
            answer = Text("The model gave no usable answer, so the rest may be undone.")
            status = _status(turn, loop.refusals, bool(done), wrote) if loop.finished else "failed"
            return _without_words(turn, answer, status if wrote else "blocked")
        read = [call for call in done if call.tool_name not in effects.WITHIN_THE_RUN]
        if read and not (self.skill and self.skill.chat):
            return _without_words(turn, _own_wording(turn, read), "blocked")
        reply = await self.fallback(turn)
        return reply.model_copy(update={"degraded": words is None or reply.status != "blocked"})

    async def _begin(self, turn: RecordedTurn) -> ModelLoop:
        chosen = results.handed_down(turn.record)
        handed = await results.stored(turn, chosen) if chosen else []
        if self.history.exchanges:
            async with turn.lease.step() as work:
                await origins.mark_read(work.db, turn.record.id)
        toolset = await Toolset.choose(turn, self.skill, self.needed, self.owes_file)
        shown = [results.shown_to_a_model(turn, row) for row in handed]
        given = [evidence.observe(turn, row) for row in handed]
        if self.skill and self.skill.instructions and not self.skill.tools:
            given.append(Observation(self.skill.name, "", None, self.skill.instructions, "read"))
        opening = prompt.opening(turn.request, toolset.skills, self.history, shown)
        return ModelLoop(turn, self.history, toolset, opening, given)

    def _knows_without_tools(self, turn: RecordedTurn) -> bool:
        """A skill may consist of instructions alone, and a child run may be handed results."""
        skill = self.skill
        return bool(results.handed_down(turn.record) or (skill and not (skill.tools or skill.chat)))


async def _has_written(turn: RecordedTurn) -> bool:
    if all(call.permission_level == "read" for call in turn.calls):
        return False
    return bool(await effects.of_run(turn.reads, turn.record.id))


def _status(
    turn: RecordedTurn, refusals: Sequence[tuple[ToolRequest, Problem]], any_done: bool, wrote: bool
) -> Literal["succeeded", "blocked", "failed"]:
    """A run doesn't succeed while a write that it tried is left undone, unless a person said no."""
    unmet = [
        refusal
        for request, refusal in refusals
        if not any_done or ((tool := turn.offers.declared(request.name)) and tool.level != "read")
    ]
    if wrote and all(asked.status == "rejected" for asked in turn.replay.declined):
        unmet = [refusal for refusal in unmet if refusal.code != NotConfirmed.code]
    if not unmet:
        return "succeeded"
    return "failed" if any(refusal.status >= 424 for refusal in unmet) else "blocked"


def _in_words(turn: RecordedTurn, words: str, status: str) -> Reply:
    failed = any(call.error and call.error.status >= 424 for call in turn.calls)
    said = {"answer": words, "model_words": words, "status": status, "degraded": failed}
    return Reply.model_validate(_from_receipts(turn) | said)


def _without_words(turn: RecordedTurn, answer: Text, status: str) -> Reply:
    said = {"answer": answer, "status": status, "degraded": True}
    return Reply.model_validate(_from_receipts(turn) | said)


def _from_receipts(turn: RecordedTurn) -> dict[str, object]:
    """The sources, and what the last write's own reply has besides words, such as its warnings."""
    seen = {origin.receipt_id: origin for call in turn.calls for origin in call.origins}
    writes = [call for call in turn.calls if call.status == "succeeded" and effects.is_write(call)]
    last = _reply_to(turn, writes[-1]) if writes else Reply()
    return {
        "citations": tuple(map(Citation.of, seen.values())),
        "draft_payload": last.draft_payload,
        "risk_flags": last.risk_flags,
    }


def _own_wording(turn: RecordedTurn, read: Sequence[CallRow]) -> Text:
    heading = Text("The model gave no usable answer. This is what its tools returned:")
    wordings = dict.fromkeys(_reply_to(turn, call).answer for call in read[-_SHOWN_RESULTS:])
    return Text.lines([heading, *wordings])


def _reply_to(turn: RecordedTurn, call: CallRow) -> Reply:
    tool: Tool[Any, Any] | None = turn.offers.declared(call.tool_name)
    return tool.reply_to(output_of(tool, call)) if tool else Reply()
