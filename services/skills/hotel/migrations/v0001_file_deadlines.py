"""When each property's daily file is due.

The orchestrator's first migration makes the same tables. This history takes them over, with their
rows, and creates them only in a schema that lacks them.
"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "file_deadlines",
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("time_zone", sa.Text(), nullable=False),
        sa.Column("file_deadline", sa.Time(), nullable=False),
        sa.Column("days_after", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("property", name=op.f("file_deadlines_pkey")),
        if_not_exists=True,
    )
