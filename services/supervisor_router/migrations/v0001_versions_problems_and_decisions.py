"""Versions, problems and decisions."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "decisions",
        sa.Column("decision_id", sa.Uuid(), nullable=False),
        sa.Column("lob", sa.Text(), nullable=False),
        sa.Column("version_no", sa.Integer(), nullable=False),
        sa.Column("sop_hash", sa.Text(), nullable=True),
        sa.Column("query", sa.Text(), nullable=False),
        sa.Column("history", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=True),
        sa.Column("agent_url", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("candidates", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("basis", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("degraded", sa.Boolean(), nullable=False),
        sa.Column("account_id", sa.Uuid(), nullable=False),
        sa.Column("decided_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("trace_id", sa.Text(), nullable=True),
        sa.CheckConstraint(
            "(outcome = 'route') = (agent IS NOT NULL)", name=op.f("decisions_agent_check")
        ),
        sa.PrimaryKeyConstraint("decision_id", name=op.f("decisions_pkey")),
    )
    op.create_index(op.f("decisions_decided_at_idx"), "decisions", ["decided_at"], unique=False)
    op.create_index(
        op.f("decisions_lob_decision_id_idx"), "decisions", ["lob", "decision_id"], unique=False
    )
    op.create_index(
        op.f("decisions_lob_outcome_decision_id_idx"),
        "decisions",
        ["lob", "outcome", "decision_id"],
        unique=False,
    )
    op.create_table(
        "source_problems",
        sa.Column("lob", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("line", sa.Integer(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("lob", "source", name=op.f("source_problems_pkey")),
    )
    op.create_table(
        "versions",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("lob", sa.Text(), nullable=False),
        sa.Column("version_no", sa.Integer(), nullable=False),
        sa.Column("definition", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("sop_hash", sa.Text(), nullable=True),
        sa.Column("sop_updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("warnings", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Uuid(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("versions_pkey")),
        sa.UniqueConstraint("lob", "version_no", name=op.f("versions_lob_version_no_key")),
    )
