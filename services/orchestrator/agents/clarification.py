"""Answers a message that was not understood with a question. No tool is called."""

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Confirmation, SuggestedAction
from counterfoil_skills import Reply
from counterfoil_text.cues import agrees
from orchestrator.agents.routing import RoutedMessage
from orchestrator.calls.turn import RecordedTurn
from orchestrator.registry.office import OFFICE
from orchestrator.tables import confirmations, runs


async def ask_back(routing: RoutedMessage, turn: RecordedTurn) -> Reply:
    decision = routing.decision
    if agrees(turn.request.message) and (waiting := await _waiting(turn)):
        answer = Text(
            "A message can't confirm. Approve or reject the confirmation {id}: {summary}",
            id=waiting.id,
            summary=waiting.summary,
        )
        return Reply(answer=answer, status="blocked")
    if routing.lob == OFFICE:
        examples = [
            skill.chat.suggestion
            for skill in turn.state.skills.values()
            if skill.chat and not turn.offers.why_not(skill.name)
        ]
        return Reply(
            answer=Text(
                "I am not sure what you need. I can help with requests like these:\n"
                "{examples:bullets}",
                examples=examples,
            ),
            suggested_actions=tuple(SuggestedAction(label=e, message=e) for e in examples),
            status="blocked",
        )
    if decision and decision.outcome == "clarify":
        agents = [candidate.agent for candidate in decision.candidates]
        return Reply(
            answer=Text("Which of these do you need: {agents}?", agents=agents), status="blocked"
        )
    return Reply(
        answer=Text(
            "No agent of {lob} handles that. Could you say more about what you need?",
            lob=routing.lob,
        ),
        status="blocked",
    )


async def _waiting(turn: RecordedTurn) -> Confirmation | None:
    pending = (
        confirmations.select()
        .join(runs)
        .where(
            runs.c.conversation_id == turn.record.conversation_id,
            runs.c.conversation_id.is_not(None),
        )
        .where(confirmations.c.status == "pending", confirmations.c.expires_at > turn.now)
    )
    return await turn.reads.first(Confirmation, pending.order_by(confirmations.c.id.desc()))
