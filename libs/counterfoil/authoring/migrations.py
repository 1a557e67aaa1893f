"""Writes the migration that takes a history to its declared tables."""

import re
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from string import Template

import sqlalchemy as sa
from alembic.autogenerate import produce_migrations, render_python_code
from alembic.runtime.migration import MigrationContext

from counterfoil.authoring.database import scratch_database
from counterfoil.authoring.project import AuthoringError
from counterfoil_runtime.migrate import MigrationHistory, first_line

_TEMPLATE = Path(__file__).parent / "template/migration.py.txt"
_IMPORTS = {
    "sa": "import sqlalchemy as sa",
    "op": "from alembic import op",
    "postgresql": "from sqlalchemy.dialects import postgresql",
}


def write_migration(
    history: MigrationHistory, title: str, schema: Sequence[MigrationHistory] = ()
) -> Path | None:
    """None if nothing is missing. `schema` is all the histories that share it, if it needs any."""
    if not (words := re.findall(r"[^\W_]+", title.lower())):
        raise AuthoringError('Say what the migration does, such as "add the due date".')
    history.folder.mkdir(parents=True, exist_ok=True)
    if (body := _missing_steps(history, schema or [history])) is None:
        return None
    previous = history.scripts().get_current_head()
    revision = f"{len(list(history.scripts().walk_revisions())) + 1:04}"
    sentence = re.sub(r'[\s"\\]+', " ", title).strip(" .")
    text = Template(_TEMPLATE.read_text("utf-8")).substitute(
        title=sentence[0].upper() + sentence[1:],
        imports="\n".join(line for name, line in _IMPORTS.items() if f"{name}." in body),
        revision=revision,
        previous=f'"{previous}"' if previous else None,
        body=body,
    )
    file = history.folder / f"v{revision}_{'_'.join(words)[:60]}.py"
    file.write_text(text, "utf-8")
    if find_spec("ruff"):
        subprocess.run([sys.executable, "-m", "ruff", "format", "-qn", file], check=False)
    return file


def _missing_steps(history: MigrationHistory, schema: Sequence[MigrationHistory]) -> str | None:
    """Applies the migrations so far to a scratch database, and compares it with the tables."""
    foreign = {each.version_table for each in schema}
    foreign |= {name for each in schema if each != history for name in each.metadata.tables}
    options = {"include_name": lambda name, *_: name not in foreign}
    with scratch_database() as database:
        url = sa.make_url(database.empty_schema()).set(drivername="postgresql+psycopg")
        with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
            try:
                for each in schema:
                    each.upgrade(connection)
            except Exception as error:
                raise AuthoringError(f"An earlier migration failed. {first_line(error)}") from None
            context = MigrationContext.configure(connection, opts=options)
            changes = produce_migrations(context, history.metadata).upgrade_ops
            if changes is None or changes.is_empty():
                return None
            code = render_python_code(changes, migration_context=context)
    steps = "\n".join(line for line in code.splitlines() if "# ###" not in line)
    return steps.replace("astext_type=Text()", "astext_type=sa.Text()")
