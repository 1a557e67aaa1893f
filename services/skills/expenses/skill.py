from collections.abc import Awaitable, Callable, Sequence
from uuid import UUID

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.orchestrator.expenses import (
    DuplicateReceipt,
    NothingToBatch,
    PolicyBlocks,
    WrongStatus,
)
from counterfoil_contracts.supervisor_router.lobs import Card
from counterfoil_runtime.work import Context
from counterfoil_text.data_files import data_file, toml_file
from orchestrator.runs.turn import Turn
from orchestrator.skill import Attachment, Skill
from orchestrator.tool import Reply
from skills.expenses.batches import keeping as batches
from skills.expenses.claims import deciding, drafting, finding, risks
from skills.expenses.receipts import access
from skills.expenses.receipts import keeping as receipts
from skills.expenses.receipts.rows import owned
from skills.expenses.talk import drafts, questions, requests
from skills.expenses.talk.acts import Act
from skills.expenses.talk.correcting import Unclear
from skills.expenses.talk.parsing import Asked, AttachedReceipt, parse
from skills.expenses.wording import receipt_in_words, say

_ANSWERS: dict[Act, Callable[[Asked, Turn], Awaitable[Reply]]] = {
    **dict.fromkeys(deciding.TOOLS, requests.step),
    "draft": drafts.answer,
    "batch": requests.export,
    "pay_batch": requests.pay_batch,
    "query": questions.claims,
    "trace": questions.trace,
    "policy": questions.policy,
    "risks": lambda _, turn: risks.report(turn),
}


async def answer(asked: Asked, turn: Turn) -> Reply:
    """A claim that isn't ready for a step is no failure: the person is told what is in the way."""
    try:
        return await _ANSWERS[asked.act](asked, turn)
    except Unclear as unclear:
        return Reply(answer=say(str(unclear), turn.language), status="blocked")
    except (WrongStatus, DuplicateReceipt, PolicyBlocks, NothingToBatch) as refusal:
        flags = refusal.members.get("risk_flags", ())
        return Reply(answer=refusal.detail, risk_flags=flags, status="blocked")


async def describe(ids: Sequence[UUID], actor: Actor, context: Context) -> list[Attachment]:
    found = [row.receipt() for row in await owned(context.reads, ids, actor) if row.figures]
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
    Card.model_validate(toml_file("skills.expenses", "card.toml")),
    say.both("example"),
    parse,
    answer,
    tools=(
        *(drafting.create_draft, drafting.update_draft),
        *(drafting.attach_receipt, drafting.detach_receipt),
        *(receipts.store_receipt, receipts.read_receipt, receipts.trace_receipt),
        *deciding.TOOLS.values(),
        *(finding.get_one, finding.list_some, finding.get_policy, risks.check_risks),
        *(batches.create_batch, batches.export_batch, batches.pay_batch),
    ),
    sop=data_file("skills.expenses", "sop.md"),
    routines={"expense_risk_check": risks.routine},
    features=(access.feature, finding.feature, receipts.feature, batches.feature),
    attachments=describe,
    private=True,
)
