"""What is not understood gets a question, and runs nothing."""

from counterfoil_contracts.orchestrator.runs import Confirmation, SuggestedAction
from counterfoil_text.cues import agrees
from orchestrator.phrases import say
from orchestrator.registry.office import OFFICE
from orchestrator.runs.turn import Turn
from orchestrator.runs.understanding import Understanding
from orchestrator.tables import confirmations, runs
from orchestrator.tool import Reply


async def ask_back(found: Understanding, turn: Turn) -> Reply:
    language, decision = turn.language, found.decision
    if agrees(turn.request.message) and (waiting := await _waiting(turn)):
        answer = say("confirm_by_decision", language, id=waiting.id, summary=waiting.summary)
        return Reply(answer=answer, status="blocked")
    if found.lob == OFFICE:
        examples = [
            skill.example.of(language)
            for skill in turn.state.skills.values()
            if not turn.offers.why_not(skill.name)
        ]
        return Reply(
            answer=say("not_understood", language, offers="".join(f"\n- {e}" for e in examples)),
            suggested_actions=tuple(SuggestedAction(label=e, message=e) for e in examples),
            status="blocked",
        )
    if decision and decision.outcome == "clarify":
        agents = ", ".join(candidate.agent for candidate in decision.candidates)
        return Reply(answer=say("which_agent", language, agents=agents), status="blocked")
    return Reply(answer=say("out_of_scope", language, lob=found.lob), status="blocked")


async def _waiting(turn: Turn) -> Confirmation | None:
    pending = (
        confirmations.select()
        .join(runs)
        .where(
            runs.c.conversation_id == turn.run.conversation_id, runs.c.conversation_id.is_not(None)
        )
        .where(confirmations.c.status == "pending", confirmations.c.expires_at > turn.context.now)
    )
    return await turn.reads.first(Confirmation, pending.order_by(confirmations.c.id.desc()))
