"""The registry holds examples and approvers, and a call holds the remote task that it awaits."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    examples = sa.Column("examples", postgresql.JSON(), nullable=False, server_default="[]")
    op.add_column("capabilities", examples)
    op.add_column("capabilities", sa.Column("approver", sa.Text(), nullable=True))
    op.add_column("tool_calls", sa.Column("remote_task_id", sa.Text(), nullable=True))
