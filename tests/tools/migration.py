"""Writes the migration that takes a service's history to its `tables.py`, on a scratch database.

Usage: python -m tests.tools.migration SERVICE "what it does"   (SERVICE may be `runtime`)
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
from counterfoil_runtime.migrate import RUNTIME_HISTORY
from counterfoil_runtime.service import load_service

TEMPLATE = '''"""{title}."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "{revision}"
down_revision = {previous!r}


def upgrade() -> None:
{body}
'''


def main(service, title):
    history = RUNTIME_HISTORY if service == "runtime" else load_service(service).history
    with tempfile.TemporaryDirectory() as scratch:
        postgres = Postgres(Home(Path(scratch)), [service])
        with Supervisor(postgres.home, [postgres]).servers_running():
            url = sa.make_url(postgres.url_for(service)).set(drivername="postgresql+psycopg")
            with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
                history.upgrade(connection)
                options = {"version_table": history.version_table}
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
