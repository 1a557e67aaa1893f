import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade():
    op.create_table(
        "entries",
        sa.Column("number", sa.Integer, sa.Identity(), primary_key=True),
        sa.Column("item", sa.Text, nullable=False),
    )
