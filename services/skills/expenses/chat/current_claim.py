"""Which claim a message is about, and what the conversation keeps of it."""

from uuid import UUID

from counterfoil_contracts.orchestrator.expenses import Claim, ClaimFilter, WhichClaim
from counterfoil_contracts.refusals import NotFound
from counterfoil_skills import AgentTurn
from skills.expenses.claims.queries import get_one, list_some
from skills.expenses.context_keys import ExpenseContext
from skills.expenses.chat.corrections import AmbiguousMessage
from skills.expenses.chat.request_parser import ExpenseRequest
from skills.expenses.chat.worksheet import Worksheet
from skills.expenses.replies import say


async def claim_id_of(parsed: ExpenseRequest, turn: AgentTurn) -> UUID | None:
    """The one that it names, or else the page's, or else the conversation's."""
    context, numbers = ExpenseContext.of(turn.request), parsed.message.claim_nos
    if len(numbers) > 1:
        raise AmbiguousMessage("which_claim")
    for claim_no in numbers:
        for claim in (await turn.call(list_some, ClaimFilter(claim_no=claim_no))).latest:
            return claim.claim_id
        raise NotFound(say("no_claim", turn.run.language, claim=claim_no))
    return context.draft_claim_id or context.claim_id or parsed.sheet.claim_id


async def claim_of(parsed: ExpenseRequest, turn: AgentTurn) -> Claim | None:
    if (claim_id := await claim_id_of(parsed, turn)) is None:
        return None
    try:
        return await turn.call(get_one, WhichClaim(claim_id=claim_id))
    except NotFound:
        if claim_id != parsed.sheet.claim_id:
            raise
        return None  # another's claim that the conversation was about is a draft again


def remember(sheet: Worksheet, turn: AgentTurn) -> None:
    turn.remember(sheet.model_dump(mode="json", exclude_defaults=True))
