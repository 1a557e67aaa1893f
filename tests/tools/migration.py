"""Writes the migration that takes a history to its `tables.py`, on a scratch database.

Usage: python -m tests.tools.migration OWNER "what it does"
OWNER is a service, a skill or `runtime`.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import sqlalchemy as sa
from alembic.autogenerate import produce_migrations, render_python_code
from alembic.runtime.migration import MigrationContext

from counterfoil.home import Home
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.supervisor import Supervisor
from counterfoil_contracts.services import ORCHESTRATOR
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.migrate import RUNTIME_HISTORY
from counterfoil_runtime.service import load_service
from tests.support.schemas import histories_of

TEMPLATE = '''"""{title}."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "{revision}"
down_revision = {previous!r}


def upgrade() -> None:
{body}
'''


def find_history(owner):
    """The owner's history, and all the histories that share its schema."""
    if owner == "runtime":
        return RUNTIME_HISTORY, [RUNTIME_HISTORY]
    if owner in installed_services():
        return load_service(owner).history, histories_of(owner)
    histories = histories_of(ORCHESTRATOR)
    for history in histories:
        if history.version_table == f"skill_{owner}_version":
            return history, histories
    sys.exit(f"{owner} is neither a service nor an installed skill with tables.")


def main(owner, title):
    history, histories = find_history(owner)
    history.folder.mkdir(exist_ok=True)
    foreign = {each.version_table for each in histories}
    foreign |= {name for each in histories if each is not history for name in each.metadata.tables}
    with tempfile.TemporaryDirectory() as scratch:
        postgres = Postgres(Home(Path(scratch)), ["scratch"])
        with Supervisor(postgres.home, [postgres]).servers_running():
            url = sa.make_url(postgres.url_for("scratch")).set(drivername="postgresql+psycopg")
            with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
                for each in histories:
                    each.upgrade(connection)
                options = {"include_name": lambda name, *_: name not in foreign}
                context = MigrationContext.configure(connection, opts=options)
                changes = produce_migrations(context, history.metadata).upgrade_ops
                code = render_python_code(changes, migration_context=context)
    if changes.is_empty():
        sys.exit("The history already leads to the declared tables.")

    previous = history.scripts().get_current_head()
    revision = f"{int(previous or 0) + 1:04}"
    file = history.folder / f"v{revision}_{re.sub(r'[^a-z0-9]+', '_', title.lower())}.py"
    body = "\n".join(line for line in code.splitlines() if "# ###" not in line)
    body = body.replace("astext_type=Text()", "astext_type=sa.Text()")
    title = title[0].upper() + title[1:]
    file.write_text(TEMPLATE.format(title=title, revision=revision, previous=previous, body=body))
    for step in (["format"], ["check", "--fix-only"]):
        subprocess.run([sys.executable, "-m", "ruff", *step, "--quiet", file], check=True)
    print(f"Wrote {file}. Read it: a sequence, or data that has to move, is yours to add.")


if __name__ == "__main__":
    main(*sys.argv[1:])
