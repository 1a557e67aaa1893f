"""Store reasons and source problems as translatable messages. Existing ones keep their wording."""

from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table, column in (("decisions", "reason"), ("source_problems", "detail")):
        op.alter_column(
            table, column, type_=postgresql.JSON(), postgresql_using=f"to_json({column})"
        )
