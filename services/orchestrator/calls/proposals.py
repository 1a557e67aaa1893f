"""A risky call is first a proposal: its final arguments, its subject's version and a summary."""

import json
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from counterfoil_contracts.orchestrator.runs import Confirmation
from counterfoil_contracts.refusals import TooLarge
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.work import Work
from orchestrator.phrases import say
from orchestrator.runs.rows import RunRow
from orchestrator.state import Orchestrator
from orchestrator.tables import confirmations
from orchestrator.tool import A, Proposal, R, Tool

if TYPE_CHECKING:
    from orchestrator.runs.turn import Turn

MAX_SUMMARY_CHARACTERS = 8000


class AwaitsConfirmation(Exception):
    def __init__(self, tool: Tool[Any, Any], arguments: BaseModel, proposal: Proposal) -> None:
        super().__init__(tool.name)
        self.tool = tool
        self.arguments = arguments
        self.proposal = proposal


async def propose(turn: "Turn", tool: Tool[A, R], arguments: A) -> Proposal:
    if tool.propose:
        return await tool.propose(arguments, turn)
    shown = json.dumps(arguments.model_dump(mode="json"), ensure_ascii=False)
    if len(shown) > MAX_SUMMARY_CHARACTERS:
        raise TooLarge(
            f"A person can't be asked to confirm more than {MAX_SUMMARY_CHARACTERS:,} characters "
            "of arguments. Send less at once."
        )
    return Proposal(say("call_summary", turn.language, tool=tool.name, arguments=shown))


async def ask_for(
    work: Work[Orchestrator], run: RunRow, waiting: AwaitsConfirmation
) -> Confirmation:
    tool, proposal = waiting.tool, waiting.proposal
    row = confirmations.insert().values(
        id=new_id(),
        run_id=run.id,
        account_id=run.account_id,
        acted_by=run.acted_by,
        tool=tool.name,
        tool_type=tool.kind,
        arguments=waiting.arguments.model_dump(mode="json"),
        expected_version=proposal.version,
        summary=proposal.summary,
        expires_at=work.now + timedelta(seconds=work.state.settings.confirmation_seconds),
    )
    return await work.db.one(Confirmation, row.returning(confirmations))
