"""A notification's title and body become texts, and the task `ConductRun` gets a plainer name.

A stored title or body is {en, zh}. It becomes the message that shows whichever suits its reader.
"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


tasks = sa.table("tasks", sa.column("id"), sa.column("kind", sa.Text), sa.column("body", sa.JSON))


def upgrade() -> None:
    op.execute("""
        UPDATE notifications SET
            title = json_build_object('$msgid', '{en}', 'params', title),
            body = json_build_object('$msgid', '{en}', 'params', body)
    """)
    connection = op.get_bind()
    for id, _, body in connection.execute(tasks.select().filter_by(kind="Notify")).all():
        for part in ("title", "body"):
            body["notice"][part] = {"$msgid": "{en}", "params": body["notice"][part]}
        connection.execute(tasks.update().filter_by(id=id).values(body=body))
    op.execute("UPDATE tasks SET kind = 'ExecuteRun' WHERE kind = 'ConductRun'")
