"""A claim keeps the amounts that its total leaves out, so that a list of claims can show them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column(
        "expense_claims",
        sa.Column("unrated", postgresql.JSON(), server_default="[]", nullable=False),
    )
    op.execute("""
        UPDATE expense_claims SET unrated = found.amounts
        FROM (
            SELECT claim_id, json_agg(
                json_build_object('currency', line.currency, 'total', amount::text)
                ORDER BY position
            ) AS amounts
            FROM expense_lines line JOIN expense_claims claim USING (claim_id)
            WHERE line.currency <> claim.currency AND rate IS NULL
            GROUP BY claim_id
        ) found
        WHERE found.claim_id = expense_claims.claim_id
    """)
