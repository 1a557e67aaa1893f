"""Runs and what they call."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "capabilities",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("server", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), server_default="", nullable=False),
        sa.Column("level", sa.Text(), nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("active", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column("reviewed", sa.Boolean(), server_default=sa.text("true"), nullable=False),
        sa.Column(
            "definition",
            postgresql.JSON(none_as_null=True, astext_type=sa.Text()),
            server_default="{}",
            nullable=False,
        ),
        sa.ForeignKeyConstraint(
            ["server"],
            ["capabilities.name"],
            name=op.f("capabilities_server_fkey"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("capabilities_pkey")),
    )
    op.create_table(
        "conversations",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("account_id", sa.Uuid(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column(
            "state", postgresql.JSONB(astext_type=sa.Text()), server_default="{}", nullable=False
        ),
        sa.Column("last_run_id", sa.Uuid(), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("conversations_pkey")),
    )
    op.create_index(
        op.f("conversations_account_id_last_run_id_idx"),
        "conversations",
        ["account_id", "last_run_id"],
        unique=False,
    )
    op.create_table(
        "expense_batches",
        sa.Column("batch_no", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("batch_no", name=op.f("expense_batches_pkey")),
    )
    op.create_table(
        "expense_claim_numbers",
        sa.Column("year", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("last", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("year", name=op.f("expense_claim_numbers_pkey")),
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
    )
    op.create_table(
        "file_deadlines",
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("time_zone", sa.Text(), nullable=False),
        sa.Column("file_deadline", sa.Time(), nullable=False),
        sa.Column("days_after", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("property", name=op.f("file_deadlines_pkey")),
    )
    op.create_table(
        "preferences",
        sa.Column("account_id", sa.Uuid(), nullable=False),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column(
            "channels", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=False
        ),
        sa.PrimaryKeyConstraint("account_id", name=op.f("preferences_pkey")),
    )
    op.create_table(
        "standing_tasks",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("routine", sa.Text(), nullable=True),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("cron", sa.Text(), nullable=True),
        sa.Column("time_zone", sa.Text(), nullable=False),
        sa.Column("event", sa.Text(), nullable=True),
        sa.Column("account_id", sa.Uuid(), nullable=False),
        sa.Column("notify_role", sa.Text(), nullable=True),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("next_at", sa.DateTime(timezone=True), nullable=True),
        sa.CheckConstraint(
            "(cron IS NULL) <> (event IS NULL)", name=op.f("standing_tasks_one_trigger_check")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("standing_tasks_pkey")),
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
    )
    op.create_index(
        op.f("expense_claims_batch_no_idx"), "expense_claims", ["batch_no"], unique=False
    )
    op.create_index(
        op.f("expense_claims_owner_id_claim_id_idx"),
        "expense_claims",
        ["owner_id", "claim_id"],
        unique=False,
    )
    op.create_index(
        op.f("expense_claims_owner_id_status_claim_id_idx"),
        "expense_claims",
        ["owner_id", "status", "claim_id"],
        unique=False,
    )
    op.create_index(
        op.f("expense_claims_status_claim_id_idx"),
        "expense_claims",
        ["status", "claim_id"],
        unique=False,
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("account_id", sa.Uuid(), nullable=False),
        sa.Column("conversation_id", sa.Uuid(), nullable=True),
        sa.Column("ancestors", postgresql.ARRAY(sa.Uuid()), server_default="{}", nullable=False),
        sa.Column("task_id", sa.Uuid(), nullable=True),
        sa.Column("agent_key_id", sa.Uuid(), nullable=True),
        sa.Column("requested_by", sa.Uuid(), nullable=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column(
            "context", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=False
        ),
        sa.Column("review_action", sa.Text(), nullable=True),
        sa.Column(
            "review_form_values",
            postgresql.JSON(none_as_null=True, astext_type=sa.Text()),
            nullable=True,
        ),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), server_default="running", nullable=False),
        sa.Column("selected_agent", sa.Text(), nullable=True),
        sa.Column("permission_level", sa.Text(), server_default="read", nullable=False),
        sa.Column(
            "parse", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.Column(
            "route",
            postgresql.JSON(none_as_null=True, astext_type=sa.Text()),
            server_default="{}",
            nullable=False,
        ),
        sa.Column(
            "result",
            postgresql.JSON(none_as_null=True, astext_type=sa.Text()),
            server_default="{}",
            nullable=False,
        ),
        sa.Column(
            "error", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.Column("budget", sa.Integer(), nullable=False),
        sa.Column("used", sa.Integer(), server_default="0", nullable=False),
        sa.Column("reserved", sa.Integer(), server_default="0", nullable=False),
        sa.Column("tokens", sa.Integer(), server_default="0", nullable=False),
        sa.Column(
            "workspace", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.Column("revoked", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column(
            "trace", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=False
        ),
        sa.Column("trace_id", sa.Text(), nullable=True),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("closed_at", sa.DateTime(timezone=True), nullable=True),
        sa.CheckConstraint(
            "reserved >= 0 AND used + reserved <= budget", name=op.f("runs_budget_check")
        ),
        sa.ForeignKeyConstraint(
            ["conversation_id"],
            ["conversations.id"],
            name=op.f("runs_conversation_id_fkey"),
            ondelete="SET NULL",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("runs_pkey")),
        sa.UniqueConstraint("agent_key_id", name=op.f("runs_agent_key_id_key")),
    )
    op.create_index(op.f("runs_account_id_id_idx"), "runs", ["account_id", "id"], unique=False)
    op.create_index(
        op.f("runs_account_id_status_id_idx"), "runs", ["account_id", "status", "id"], unique=False
    )
    op.create_index(
        op.f("runs_ancestors_idx"),
        "runs",
        ["ancestors"],
        unique=False,
        postgresql_using="gin",
        postgresql_where=sa.text("ancestors <> '{}'"),
    )
    op.create_index(
        op.f("runs_closed_at_idx"),
        "runs",
        ["closed_at"],
        unique=False,
        postgresql_where=sa.text("workspace IS NOT NULL"),
    )
    op.create_index(op.f("runs_conversation_id_idx"), "runs", ["conversation_id"], unique=False)
    op.create_index(op.f("runs_status_id_idx"), "runs", ["status", "id"], unique=False)
    op.create_table(
        "confirmations",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("account_id", sa.Uuid(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("tool_type", sa.Text(), nullable=False),
        sa.Column(
            "arguments", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=False
        ),
        sa.Column("expected_version", sa.BigInteger(), nullable=True),
        sa.Column(
            "summary", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=False
        ),
        sa.Column("status", sa.Text(), server_default="pending", nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("decided_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("confirmations_run_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("confirmations_pkey")),
    )
    op.create_index(
        op.f("confirmations_account_id_status_expires_at_idx"),
        "confirmations",
        ["account_id", "status", "expires_at"],
        unique=False,
    )
    op.create_index(op.f("confirmations_run_id_idx"), "confirmations", ["run_id"], unique=False)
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
    )
    op.create_index(
        op.f("expense_attachments_attachment_id_idx"),
        "expense_attachments",
        ["attachment_id"],
        unique=False,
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
        sa.ForeignKeyConstraint(
            ["claim_id"], ["expense_claims.claim_id"], name=op.f("expense_history_claim_id_fkey")
        ),
        sa.PrimaryKeyConstraint("claim_id", "version", name=op.f("expense_history_pkey")),
    )
    op.create_table(
        "expense_holds",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("claim_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["claim_id"], ["expense_claims.claim_id"], name=op.f("expense_holds_claim_id_fkey")
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("expense_holds_pkey")),
    )
    op.create_index(op.f("expense_holds_claim_id_idx"), "expense_holds", ["claim_id"], unique=False)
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
    )
    op.create_index(
        op.f("expense_lines_date_amount_idx"), "expense_lines", ["date", "amount"], unique=False
    )
    op.create_table(
        "notifications",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("account_id", sa.Uuid(), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("run_id", sa.Uuid(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column(
            "title", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=False
        ),
        sa.Column(
            "body", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=False
        ),
        sa.Column("link", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("read_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("notifications_run_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("notifications_pkey")),
        sa.UniqueConstraint("account_id", "key", name=op.f("notifications_account_id_key_key")),
    )
    op.create_index(
        op.f("notifications_account_id_id_idx"), "notifications", ["account_id", "id"], unique=False
    )
    op.create_index(op.f("notifications_run_id_idx"), "notifications", ["run_id"], unique=False)
    op.create_index(
        "notifications_unread_idx",
        "notifications",
        ["account_id", "id"],
        unique=False,
        postgresql_where="read_at IS NULL",
    )
    op.create_table(
        "run_origins",
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("receipt_id", sa.Text(), nullable=False),
        sa.Column(
            "origin", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=False
        ),
        sa.Column("unread", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("run_origins_run_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "digest", name=op.f("run_origins_pkey")),
    )
    op.create_index(op.f("run_origins_receipt_id_idx"), "run_origins", ["receipt_id"], unique=False)
    op.create_table(
        "tool_calls",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("confirmation_id", sa.Uuid(), nullable=True),
        sa.Column("tool_name", sa.Text(), nullable=False),
        sa.Column("tool_type", sa.Text(), nullable=False),
        sa.Column("permission_level", sa.Text(), nullable=False),
        sa.Column("expected_version", sa.BigInteger(), nullable=True),
        sa.Column("status", sa.Text(), server_default="running", nullable=False),
        sa.Column("dispatched", sa.Boolean(), nullable=False),
        sa.Column("answered", sa.Boolean(), nullable=False),
        sa.Column(
            "request_json", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.Column(
            "response_json",
            postgresql.JSON(none_as_null=True, astext_type=sa.Text()),
            nullable=True,
        ),
        sa.Column(
            "error", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.Column(
            "origins",
            postgresql.JSON(none_as_null=True, astext_type=sa.Text()),
            server_default="[]",
            nullable=False,
        ),
        sa.Column(
            "files",
            postgresql.JSON(none_as_null=True, astext_type=sa.Text()),
            server_default="[]",
            nullable=False,
        ),
        sa.Column(
            "changes",
            postgresql.JSON(none_as_null=True, astext_type=sa.Text()),
            server_default="[]",
            nullable=False,
        ),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("duration_ms", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["confirmation_id"], ["confirmations.id"], name=op.f("tool_calls_confirmation_id_fkey")
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("tool_calls_run_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("tool_calls_pkey")),
        sa.UniqueConstraint("confirmation_id", name=op.f("tool_calls_confirmation_id_key")),
    )
    op.create_index(op.f("tool_calls_run_id_idx"), "tool_calls", ["run_id"], unique=False)
