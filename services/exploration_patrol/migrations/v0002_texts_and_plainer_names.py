"""A finding's summary and a turn's error become texts. A column and two tasks get plainer names.

A stored summary or error becomes a JSON string, which is shown verbatim in every language.
"""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("ALTER TABLE findings ALTER summary TYPE json USING to_json(summary)")
    op.execute("ALTER TABLE turns ALTER error TYPE json USING to_json(error)")
    op.alter_column("sessions", "lessons", new_column_name="observations")
    op.execute("UPDATE tasks SET kind = 'VisitCampaign' WHERE kind = 'PayVisit'")
    op.execute("UPDATE tasks SET kind = 'DeliverMessage' WHERE kind = 'Deliver'")
