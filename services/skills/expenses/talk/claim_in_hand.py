"""Which claim a message is about, and what the conversation keeps of it."""

from uuid import UUID

from counterfoil_contracts.orchestrator.expenses import Claim, ClaimFilter, WhichClaim
from counterfoil_contracts.refusals import NotFound
from counterfoil_skills import AgentTurn
from skills.expenses.claims.finding import get_one, list_some
from skills.expenses.context_keys import ExpenseContext
from skills.expenses.talk.correcting import Unclear
from skills.expenses.talk.parsing import Asked
from skills.expenses.talk.worksheet import Worksheet
from skills.expenses.wording import say


async def claim_id_of(asked: Asked, turn: AgentTurn) -> UUID | None:
    """The one that it names, or else the page's, or else the conversation's."""
    context, numbers = ExpenseContext.of(turn.request), asked.heard.claim_nos
    if len(numbers) > 1:
        raise Unclear("which_claim")
    for claim_no in numbers:
        for claim in (await turn.call(list_some, ClaimFilter(claim_no=claim_no))).latest:
            return claim.claim_id
        raise NotFound(say("no_claim", turn.run.language, claim=claim_no))
    return context.draft_claim_id or context.claim_id or asked.sheet.claim_id


async def claim_of(asked: Asked, turn: AgentTurn) -> Claim | None:
    if (claim_id := await claim_id_of(asked, turn)) is None:
        return None
    try:
        return await turn.call(get_one, WhichClaim(claim_id=claim_id))
    except NotFound:
        if claim_id != asked.sheet.claim_id:
            raise
        return None  # another's claim that the conversation was about is a draft again


def remember(sheet: Worksheet, turn: AgentTurn) -> None:
    turn.remember(sheet.model_dump(mode="json", exclude_defaults=True))
