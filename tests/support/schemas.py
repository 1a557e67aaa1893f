import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from counterfoil.stack.postgres import Postgres
from counterfoil_runtime.migrate import RUNTIME_HISTORY
from counterfoil_runtime.service import load_service


def histories_of(name):
    """Every migration history in the service's schema, in the order that they are applied."""
    service = load_service(name)
    return (RUNTIME_HISTORY, service.history, *service.plugin_histories)


def undeclared_differences(stack, service):
    """How the service's migrated schema differs from the tables that it and its skills declare."""
    histories = histories_of(service)
    versions = {history.version_table for history in histories}
    options = {
        "include_name": lambda table, *_: table not in versions,
        "compare_server_default": False,
    }
    url = sa.make_url(Postgres(stack.home, []).url_for(service))
    engine = sa.create_engine(url.set(drivername="postgresql+psycopg"), poolclass=sa.NullPool)
    with engine.connect() as connection:
        context = MigrationContext.configure(connection, opts=options)
        return compare_metadata(context, [history.metadata for history in histories])
