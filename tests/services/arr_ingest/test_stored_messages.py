"""The migration gives Chinese to the messages that were stored in English only."""

import json

import sqlalchemy as sa
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext

from arr_ingest.migrations import v0004_messages_in_both_languages as migration
from counterfoil.stack.postgres import Postgres
from counterfoil_contracts.i18n import render_all

ERROR = {"code": "broken_xml", "detail": "The file is {empty}."}
NOTICE = {"code": "sold_at_zero", "detail": "Sold at zero.", "count": 2, "values": ["A", "B"]}

# Temporary tables hide the service's own from this connection.
OLD_TABLES = """
    CREATE TEMP TABLE attempts AS SELECT 'Its process ended.' AS error UNION ALL SELECT NULL;
    CREATE TEMP TABLE jobs (id int, error json, notices json);
    CREATE TEMP TABLE versions (id int, flags json, summary json)"""


def test_stored_messages_keep_their_english_and_gain_chinese(stack):
    url = sa.make_url(Postgres(stack.home, []).url_for("arr-ingest"))
    engine = sa.create_engine(url.set(drivername="postgresql+psycopg"), poolclass=sa.NullPool)
    old = [ERROR, [NOTICE], [NOTICE], {"record_count": 2, "warnings": [NOTICE]}]
    documents = tuple(map(json.dumps, old))

    with engine.connect() as connection:
        run = connection.exec_driver_sql
        run(OLD_TABLES)
        run("INSERT INTO jobs VALUES (1, %s, %s), (2, NULL, '[]')", documents[:2])
        run("INSERT INTO versions VALUES (1, %s, %s)", documents[2:])
        with Operations.context(MigrationContext.configure(connection)):
            migration.upgrade()
        new = list(
            run("SELECT error, notices, flags, summary FROM jobs JOIN versions USING (id)").one()
        )
        attempt_errors = set(run("SELECT error FROM attempts").scalars())

    assert render_all(new, "en") == old
    error, notices, flags, summary = render_all(new, "zh")
    assert error["detail"] == "文件不是完整的 XML：The file is {empty}."
    chinese = NOTICE | {"detail": "2 间售出房间的房价为零：A, B。"}
    assert notices == flags == summary["warnings"] == [chinese]
    assert attempt_errors == {"Its process ended.", None}
