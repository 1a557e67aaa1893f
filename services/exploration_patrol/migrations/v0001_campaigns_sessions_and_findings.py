"""Campaigns sessions and findings."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "beats",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("beats_pkey")),
    )
    op.create_table(
        "campaigns",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("owner_id", sa.Uuid(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("target", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("line", sa.Text(), nullable=False),
        sa.Column("exploration", sa.Boolean(), nullable=False),
        sa.Column("resident", sa.Boolean(), nullable=False),
        sa.Column("may_confirm", sa.Boolean(), nullable=False),
        sa.Column("one_user", sa.Boolean(), nullable=False),
        sa.Column("budget", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("exploration_seeds", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("sessions_used", sa.Integer(), server_default="0", nullable=False),
        sa.Column("last_session_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("last_batch_no", sa.Integer(), server_default="0", nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint(
            "sessions_used <= (budget ->> 'max_sessions')::int",
            name=op.f("campaigns_within_budget_check"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("campaigns_pkey")),
    )
    op.create_table(
        "findings",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("campaign_id", sa.Uuid(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("goal", sa.Text(), nullable=False),
        sa.Column("scenario", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("evidence", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("confirmed", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("occurrences", sa.Integer(), server_default="1", nullable=False),
        sa.Column("replays", sa.Integer(), server_default="0", nullable=False),
        sa.Column("replayed_in", sa.Integer(), server_default="0", nullable=False),
        sa.Column("regression_case", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("dismissed_for", sa.Text(), nullable=True),
        sa.Column("first_seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint(
            "confirmed or not regression_case", name=op.f("findings_case_is_confirmed_check")
        ),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name=op.f("findings_campaign_id_fkey")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("findings_pkey")),
        sa.UniqueConstraint(
            "campaign_id", "kind", "subject", name=op.f("findings_campaign_id_kind_subject_key")
        ),
    )
    op.create_table(
        "results",
        sa.Column("campaign_id", sa.Uuid(), nullable=False),
        sa.Column("batch_no", sa.Integer(), nullable=False),
        sa.Column("capability", sa.Text(), nullable=False),
        sa.Column("passed", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("posted_by", sa.Uuid(), nullable=False),
        sa.Column("posted_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name=op.f("results_campaign_id_fkey")
        ),
        sa.PrimaryKeyConstraint("campaign_id", "batch_no", "capability", name=op.f("results_pkey")),
    )
    op.create_table(
        "sessions",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("campaign_id", sa.Uuid(), nullable=False),
        sa.Column("session_no", sa.Integer(), nullable=False),
        sa.Column("command_id", sa.Uuid(), nullable=False),
        sa.Column("persona", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("goal", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("seed_ref", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("triggered_by", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("max_turns", sa.Integer(), nullable=False),
        sa.Column("turns_used", sa.Integer(), server_default="0", nullable=False),
        sa.Column("conversation_id", sa.Text(), nullable=True),
        sa.Column(
            "experience", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.Column(
            "scenario", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.Column(
            "lessons", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.Column("opened_by", sa.Uuid(), nullable=False),
        sa.Column("opened_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("active_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("settled_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("trace_id", sa.Text(), nullable=True),
        sa.CheckConstraint(
            "turns_used <= max_turns", name=op.f("sessions_within_turn_limit_check")
        ),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name=op.f("sessions_campaign_id_fkey")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("sessions_pkey")),
        sa.UniqueConstraint(
            "campaign_id", "session_no", name=op.f("sessions_campaign_id_session_no_key")
        ),
    )
    op.create_index(
        op.f("sessions_active_at_idx"),
        "sessions",
        ["active_at"],
        unique=False,
        postgresql_where=sa.text("status = 'running'"),
    )
    op.create_index(
        op.f("sessions_campaign_id_id_idx"), "sessions", ["campaign_id", "id"], unique=False
    )
    op.create_index(op.f("sessions_command_id_idx"), "sessions", ["command_id"], unique=False)
    op.create_table(
        "visits",
        sa.Column("beat_id", sa.Uuid(), nullable=False),
        sa.Column("campaign_id", sa.Uuid(), nullable=False),
        sa.Column(
            "outcome", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.ForeignKeyConstraint(
            ["beat_id"], ["beats.id"], name=op.f("visits_beat_id_fkey"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name=op.f("visits_campaign_id_fkey")
        ),
        sa.PrimaryKeyConstraint("beat_id", "campaign_id", name=op.f("visits_pkey")),
    )
    op.create_index(
        op.f("visits_campaign_id_idx"),
        "visits",
        ["campaign_id"],
        unique=False,
        postgresql_where=sa.text("outcome is null"),
    )
    op.create_table(
        "watermarks",
        sa.Column("caller_id", sa.Uuid(), nullable=False),
        sa.Column("campaign_id", sa.Uuid(), nullable=False),
        sa.Column("batch_no", sa.Integer(), nullable=False),
        sa.Column("pass_rates", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name=op.f("watermarks_campaign_id_fkey")
        ),
        sa.PrimaryKeyConstraint("caller_id", "campaign_id", name=op.f("watermarks_pkey")),
    )
    op.create_table(
        "turns",
        sa.Column("session_id", sa.Uuid(), nullable=False),
        sa.Column("turn_no", sa.Integer(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("reply", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], name=op.f("turns_session_id_fkey")
        ),
        sa.PrimaryKeyConstraint("session_id", "turn_no", name=op.f("turns_pkey")),
    )
