"""Claims, their receipts and payment batches.

The orchestrator's first migration makes the same tables. This history takes them over, with their
rows, and creates them only in a schema that lacks them.
"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "expense_batches",
        sa.Column("batch_no", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("acted_by", postgresql.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("batch_no", name=op.f("expense_batches_pkey")),
        if_not_exists=True,
    )
    op.create_table(
        "expense_claim_numbers",
        sa.Column("year", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("last", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("year", name=op.f("expense_claim_numbers_pkey")),
        if_not_exists=True,
    )
    op.create_table(
        "expense_receipts",
        sa.Column("attachment_id", sa.Uuid(), nullable=False),
        sa.Column("owner_id", sa.Uuid(), nullable=False),
        sa.Column(
            "file", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=False
        ),
        sa.Column(
            "figures", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.PrimaryKeyConstraint("attachment_id", name=op.f("expense_receipts_pkey")),
        if_not_exists=True,
    )
    op.create_table(
        "expense_claims",
        sa.Column("claim_id", sa.Uuid(), nullable=False),
        sa.Column("claim_no", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("owner_id", sa.Uuid(), nullable=False),
        sa.Column("owner_name", sa.Text(), nullable=False),
        sa.Column("total", sa.Numeric(precision=22, scale=2), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("approver_id", sa.Uuid(), nullable=True),
        sa.Column("batch_no", sa.Integer(), nullable=True),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint(
            "batch_no IS NULL OR status IN ('approved', 'paid')",
            name=op.f("expense_claims_batched_check"),
        ),
        sa.CheckConstraint("approver_id <> owner_id", name=op.f("expense_claims_four_eyes_check")),
        sa.ForeignKeyConstraint(
            ["batch_no"], ["expense_batches.batch_no"], name=op.f("expense_claims_batch_no_fkey")
        ),
        sa.PrimaryKeyConstraint("claim_id", name=op.f("expense_claims_pkey")),
        sa.UniqueConstraint("claim_no", name=op.f("expense_claims_claim_no_key")),
        if_not_exists=True,
    )
    op.create_index(
        op.f("expense_claims_batch_no_idx"),
        "expense_claims",
        ["batch_no"],
        unique=False,
        if_not_exists=True,
    )
    op.create_index(
        op.f("expense_claims_owner_id_claim_id_idx"),
        "expense_claims",
        ["owner_id", "claim_id"],
        unique=False,
        if_not_exists=True,
    )
    op.create_index(
        op.f("expense_claims_owner_id_status_claim_id_idx"),
        "expense_claims",
        ["owner_id", "status", "claim_id"],
        unique=False,
        if_not_exists=True,
    )
    op.create_index(
        op.f("expense_claims_status_claim_id_idx"),
        "expense_claims",
        ["status", "claim_id"],
        unique=False,
        if_not_exists=True,
    )
    op.create_table(
        "expense_attachments",
        sa.Column("claim_id", sa.Uuid(), nullable=False),
        sa.Column("attachment_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attachment_id"],
            ["expense_receipts.attachment_id"],
            name=op.f("expense_attachments_attachment_id_fkey"),
        ),
        sa.ForeignKeyConstraint(
            ["claim_id"],
            ["expense_claims.claim_id"],
            name=op.f("expense_attachments_claim_id_fkey"),
        ),
        sa.PrimaryKeyConstraint("claim_id", "attachment_id", name=op.f("expense_attachments_pkey")),
        if_not_exists=True,
    )
    op.create_index(
        op.f("expense_attachments_attachment_id_idx"),
        "expense_attachments",
        ["attachment_id"],
        unique=False,
        if_not_exists=True,
    )
    op.create_table(
        "expense_history",
        sa.Column("claim_id", sa.Uuid(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("actor_id", sa.Uuid(), nullable=False),
        sa.Column("actor_name", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("acted_by", postgresql.JSON(), nullable=True),
        sa.ForeignKeyConstraint(
            ["claim_id"], ["expense_claims.claim_id"], name=op.f("expense_history_claim_id_fkey")
        ),
        sa.PrimaryKeyConstraint("claim_id", "version", name=op.f("expense_history_pkey")),
        if_not_exists=True,
    )
    op.create_table(
        "expense_holds",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("claim_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["claim_id"], ["expense_claims.claim_id"], name=op.f("expense_holds_claim_id_fkey")
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("expense_holds_pkey")),
        if_not_exists=True,
    )
    op.create_index(
        op.f("expense_holds_claim_id_idx"),
        "expense_holds",
        ["claim_id"],
        unique=False,
        if_not_exists=True,
    )
    op.create_table(
        "expense_lines",
        sa.Column("claim_id", sa.Uuid(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("amount", sa.Numeric(precision=14, scale=2), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("category", sa.Text(), nullable=False),
        sa.Column("merchant", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("rate", sa.Numeric(), nullable=True),
        sa.CheckConstraint("amount > 0", name=op.f("expense_lines_positive_check")),
        sa.ForeignKeyConstraint(
            ["claim_id"], ["expense_claims.claim_id"], name=op.f("expense_lines_claim_id_fkey")
        ),
        sa.PrimaryKeyConstraint("claim_id", "position", name=op.f("expense_lines_pkey")),
        if_not_exists=True,
    )
    op.create_index(
        op.f("expense_lines_date_amount_idx"),
        "expense_lines",
        ["date", "amount"],
        unique=False,
        if_not_exists=True,
    )
