import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade():
    code = sa.Column("code", sa.Text(), primary_key=True)
    op.create_table("parcels", code, sa.Column("released_by", sa.Text()))
