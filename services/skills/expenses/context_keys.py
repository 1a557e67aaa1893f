"""The keys of `context_json` that this skill reads."""

from uuid import UUID

from counterfoil_skills import ContextKeys


class ExpenseContext(ContextKeys):
    claim_id: UUID | None = None
    draft_claim_id: UUID | None = None
