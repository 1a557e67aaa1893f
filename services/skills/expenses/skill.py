from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from uuid import UUID

from counterfoil_contracts.orchestrator.expenses import (
    DuplicateReceipt,
    NothingToBatch,
    PolicyBlocks,
    WrongStatus,
)
from counterfoil_skills import (
    AgentTurn,
    Attachment,
    Chat,
    Reply,
    Skill,
    SkillContext,
    Tables,
)
from counterfoil_text.data_files import data_file, toml_file
from skills.expenses import tables
from skills.expenses.batches import keeping as batches
from skills.expenses.claims import deciding, drafting, finding, risks
from skills.expenses.context_keys import ExpenseContext
from skills.expenses.receipts import access
from skills.expenses.receipts import keeping as receipts
from skills.expenses.receipts.rows import owned
from skills.expenses.chat import drafts, questions, requests
from skills.expenses.chat.intents import Act
from skills.expenses.chat.corrections import AmbiguousMessage
from skills.expenses.chat.request_parser import Asked, AttachedReceipt, parse
from skills.expenses.replies import receipt_in_words, say

_ANSWERS: dict[Act, Callable[[Asked, AgentTurn], Awaitable[Reply]]] = {
    **dict.fromkeys(deciding.TOOLS, requests.step),
    "draft": drafts.answer,
    "batch": requests.export,
    "pay_batch": requests.pay_batch,
    "query": questions.claims,
    "trace": questions.trace,
    "policy": questions.policy,
    "risks": lambda _, turn: risks.report(turn),
}


async def answer(asked: Asked, turn: AgentTurn) -> Reply:
    """A claim that isn't ready for a step is no failure: the person is told what is in the way."""
    try:
        return await _ANSWERS[asked.act](asked, turn)
    except AmbiguousMessage as unclear:
        return Reply(answer=say(str(unclear), turn.run.language), status="blocked")
    except (WrongStatus, DuplicateReceipt, PolicyBlocks, NothingToBatch) as refusal:
        flags = refusal.members.get("risk_flags", ())
        return Reply(answer=refusal.detail, risk_flags=flags, status="blocked")


async def describe(ids: Sequence[UUID], context: SkillContext) -> list[Attachment]:
    found = [row.receipt() for row in await owned(context.reads, ids, context.actor) if row.figures]
    return [
        AttachedReceipt(
            id=receipt.attachment_id,
            name=receipt.file.file_name,
            summary=receipt_in_words(receipt, "en"),
            receipt=receipt,
        )
        for receipt in found
    ]


skill = Skill(
    **toml_file("skills.expenses", "card.toml"),
    roles=["finance"],
    chat=Chat(parse, answer, say.both("example"), describe),
    context_keys=ExpenseContext,
    tables=Tables(tables.metadata, Path(__file__).parent / "migrations"),
    tools=[
        *(drafting.create_draft, drafting.update_draft),
        *(drafting.attach_receipt, drafting.detach_receipt),
        *(receipts.store_receipt, receipts.read_receipt, receipts.trace_receipt),
        *deciding.TOOLS.values(),
        *(finding.get_one, finding.list_some, finding.get_policy, risks.check_risks),
        *(batches.create_batch, batches.export_batch, batches.pay_batch),
    ],
    sop=data_file("skills.expenses", "sop.md"),
    routines={"expense_risk_check": risks.routine},
    features=(access.feature, finding.feature, receipts.feature, batches.feature),
    private=True,
)
