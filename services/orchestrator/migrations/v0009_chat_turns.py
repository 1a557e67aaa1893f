"""Chat clients' turns, and conversations that branch off at one."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    ids = postgresql.ARRAY(sa.Uuid())
    op.add_column(
        "conversations", sa.Column("earlier_run_ids", ids, nullable=False, server_default="{}")
    )
    op.create_table(
        "chat_turns",
        sa.Column("run_id", sa.Uuid(), primary_key=True),
        sa.Column("account_id", sa.Uuid(), nullable=False),
        sa.Column("conversation_id", sa.Uuid(), nullable=False),
        sa.Column("after_run_id", sa.Uuid(), nullable=True),
        sa.Column("message_sha256", sa.Text(), nullable=False),
        sa.Column("memories", postgresql.JSONB(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["conversation_id"], ["conversations.id"], ondelete="CASCADE"),
        sa.UniqueConstraint("after_run_id", "conversation_id"),
    )
    op.create_index("chat_turns_conversation_id_idx", "chat_turns", ["conversation_id"])
    op.create_index(
        "chat_turns_account_id_message_sha256_idx", "chat_turns", ["account_id", "message_sha256"]
    )
