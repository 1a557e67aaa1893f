"""Each service's schema and role. A schema belongs to a database, but a role to the cluster."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from counterfoil.stack.server import MARK_PREFIX

Session = psycopg.Connection[Any]

_SCHEMAS = """
SELECT nspname,
    pg_get_userbyid(owner),
    EXISTS (
        SELECT FROM pg_shdepend JOIN pg_database d ON d.oid = dbid
        WHERE refobjid = owner AND datname <> current_database()
    ),
    relowner IS NOT NULL,
    (SELECT comment FROM obj_description(n.oid, 'pg_namespace') comment WHERE comment ^@ %s)
FROM pg_namespace n
    LEFT JOIN LATERAL (
        SELECT relowner FROM pg_class WHERE relnamespace = n.oid
        ORDER BY relname = 'runtime_version' DESC LIMIT 1  -- others may be an administrator's
    ) c ON true,
    coalesce(relowner, nspowner) owner
"""


class Schema(NamedTuple):
    name: str
    owner: str
    owner_is_shared: bool
    """Whether that role also owns something in another database."""
    has_tables: bool
    mark: str | None

    @property
    def owner_is_a_service(self) -> bool:
        return re.fullmatch(rf"{self.name}(_[0-9a-f]{{8}})?", self.owner) is not None


def schema_of(service: str) -> str:
    return service.replace("-", "_")


def existing(session: Session, services: Iterable[str]) -> dict[str, Schema]:
    """Each service's schema, if it exists."""
    found = {row[0]: Schema(*row) for row in session.execute(_SCHEMAS, [MARK_PREFIX])}
    return {s: found[schema_of(s)] for s in services if schema_of(s) in found}


def set_up(session: Session, service: str, role: str, password: str, found: Schema | None) -> None:
    """Gives the service's schema, with all that is in it, to `role`."""
    known = session.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [role]).fetchone()
    names = {"role": sql.Identifier(role), "schema": sql.Identifier(schema_of(service))}
    statements = sql.SQL(
        "{verb} ROLE {role} LOGIN PASSWORD {password};"
        "GRANT {role} TO CURRENT_USER;"
        "CREATE SCHEMA IF NOT EXISTS {schema} AUTHORIZATION {role};"
        "ALTER SCHEMA {schema} OWNER TO {role};"
        "ALTER ROLE {role} SET search_path = {schema}"
    )
    verb = sql.SQL("ALTER" if known else "CREATE")
    session.execute(statements.format(verb=verb, password=password, **names))
    if found and found.owner_is_a_service and found.owner != role:
        reassign = sql.SQL("REASSIGN OWNED BY {} TO {}")  # in this database alone
        session.execute(reassign.format(sql.Identifier(found.owner), names["role"]))


def mark_statements(services: Iterable[str], mark: str) -> sql.Composed:
    comment = sql.SQL("COMMENT ON SCHEMA {} IS {};\n")
    return sql.Composed([comment.format(sql.Identifier(schema_of(s)), mark) for s in services])
