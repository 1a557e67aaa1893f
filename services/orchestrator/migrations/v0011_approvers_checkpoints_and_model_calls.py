"""Confirmations get approvers, runs a checkpoint, and each request to a model a record."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0011"
down_revision = "0010"


def _json(name: str, *, nullable: bool = True) -> sa.Column[object]:
    return sa.Column(name, postgresql.JSON(none_as_null=True), nullable=nullable)


def upgrade() -> None:
    op.add_column("runs", _json("checkpoint"))
    op.add_column("tool_calls", _json("approved_by"))
    op.add_column("tool_calls", _json("summary"))
    op.add_column("confirmations", sa.Column("approver", sa.Text()))
    op.add_column("confirmations", _json("requested_by"))
    op.add_column("confirmations", _json("decided_by"))
    op.add_column("confirmations", sa.Column("note", sa.Text(), server_default="", nullable=False))
    op.add_column("confirmations", sa.Column("digest", sa.Text()))
    op.create_index(
        op.f("confirmations_digest_idx"),
        "confirmations",
        ["digest"],
        unique=True,
        postgresql_where=sa.text("status = 'pending'"),
    )
    op.create_table(
        "model_calls",
        sa.Column("run_id", sa.Uuid(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        _json("exchange"),
        _json("tools", nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        _json("error"),
        _json("objections", nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("duration_ms", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("model_calls_run_id_fkey"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "number", name=op.f("model_calls_pkey")),
    )
