"""The hotel skill's tables."""

import sqlalchemy as sa

from counterfoil_skills import column, new_metadata

metadata = new_metadata()

file_deadlines = sa.Table(
    "file_deadlines",
    metadata,
    column("property", sa.Text, primary_key=True),
    column("time_zone", sa.Text),
    column("file_deadline", sa.Time),
    column("days_after", sa.Integer),
)
