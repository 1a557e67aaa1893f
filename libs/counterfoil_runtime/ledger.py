"""A service's PostgreSQL schema: statements in, typed models out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from functools import partial
from itertools import accumulate
from typing import Any, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel
from pydantic_core import from_json, to_json
from sqlalchemy.dialects.postgresql import ARRAY, Insert, insert
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from counterfoil_contracts.envelope import MAX_MESSAGE_BYTES
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.values import Page, Paging
from counterfoil_runtime.watchdog import Watchdog, WatchedConnection

M = TypeVar("M", bound=BaseModel)
Parameters = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
Result = sa.CursorResult[*tuple[Any, ...]]

_PAGE_BYTES = MAX_MESSAGE_BYTES * 2 // 3

Timestamp = sa.DateTime(timezone=True)


def new_metadata() -> sa.MetaData:
    """Tables name no schema: each role's search path leads to its own."""
    return sa.MetaData(
        naming_convention={
            "pk": "%(table_name)s_pkey",
            "ix": "%(table_name)s_%(column_0_N_name)s_idx",
            "uq": "%(table_name)s_%(column_0_N_name)s_key",
            "fk": "%(table_name)s_%(column_0_N_name)s_fkey",
            "ck": "%(table_name)s_%(constraint_name)s_check",
        }
    )


def column(name: str, *args: Any, nullable: bool = False, **options: Any) -> sa.Column[Any]:
    """A column that is NOT NULL unless it says otherwise."""
    return sa.Column(name, *args, nullable=nullable, **options)


def insert_json(table: sa.Table, parameter: str, *names: str, **constants: Any) -> Insert:
    """Inserts any number of rows in one statement, from the JSON array in a text parameter."""
    document = sa.cast(sa.bindparam(parameter, type_=sa.Text), sa.JSON)
    shape = sa.text(f"null::{table.name}")
    rows = sa.func.json_populate_recordset(shape, document).table_valued(*names)
    fixed = [sa.literal(value, table.c[name].type) for name, value in constants.items()]
    return insert(table).from_select([*names, *constants], sa.select(*rows.c, *fixed))


def among(column: sa.ColumnElement[int], ids: Iterable[int]) -> sa.ColumnElement[bool]:
    """Like `in_`, for thousands of ids. As one array's text, they are ten times quicker to send."""
    array = sa.bindparam(None, f"{{{','.join(map(str, ids))}}}", sa.types.TypeEngine[str]())
    return column == sa.any_(sa.cast(array, ARRAY(sa.BigInteger)))


class Db(ABC):
    @abstractmethod
    async def execute(self, statement: sa.Executable, parameters: Parameters = None) -> Result: ...

    async def value(self, statement: sa.Executable, parameters: Parameters = None) -> Any:
        """The first column of the first row, or None."""
        return (await self.execute(statement, parameters)).scalar()

    async def values(self, statement: sa.Executable) -> list[Any]:
        return list((await self.execute(statement)).scalars())

    async def one(self, model: type[M], statement: sa.Executable) -> M:
        return model.model_validate((await self.execute(statement)).one()._asdict())

    async def first(
        self, model: type[M], statement: sa.Executable, parameters: Parameters = None
    ) -> M | None:
        row = (await self.execute(statement, parameters)).first()
        return None if row is None else model.model_validate(row._asdict())

    async def all(
        self, model: type[M], statement: sa.Executable, parameters: Parameters = None
    ) -> list[M]:
        rows = await self.execute(statement, parameters)
        return [model.model_validate(row._asdict()) for row in rows]

    async def lock(self, *name: object) -> None:
        """Takes an advisory lock until the transaction ends, for what may have no row yet."""
        scoped = sa.func.concat(sa.func.current_schema(), sa.cast(repr(name), sa.Text))
        await self.execute(
            sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtextextended(scoped, 0)))
        )

    async def page(
        self,
        model: type[M],
        query: sa.Select[*tuple[Any, ...]],
        key: sa.ColumnElement[Any],
        paging: Paging,
        *,
        ascending: bool = False,
    ) -> Page[M]:
        """A page ordered by the unique `key`, descending by default: with ids, the newest first."""
        if paging.cursor is not None:
            try:
                last = key.type.python_type(paging.cursor)
            except ValueError:
                raise InvalidRequest(
                    Text("The cursor is not the `next` of an earlier page.")
                ) from None
            query = query.where(key > last if ascending else key < last)
        query = query.add_columns(key.label("page_key")).order_by(key if ascending else key.desc())
        rows = (await self.execute(query.limit(paging.limit + 1))).all()
        shown = fitting([model.model_validate(row._asdict()) for row in rows[: paging.limit]])
        more = len(rows) > len(shown)
        return Page(items=shown, next=str(rows[len(shown) - 1].page_key) if more else None)


def fitting(items: Sequence[M], limit: int = _PAGE_BYTES) -> tuple[M, ...]:
    """The first items that fit in `limit` bytes, by default one message, and at least one."""
    sizes = accumulate(len(to_json(item)) for item in items)
    return tuple(items[: max(sum(size < limit for size in sizes), 1)])


class Transaction(Db):
    """Begins with its first statement, so that a handler's slow steps can come before it."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        self._connection: AsyncConnection | None = None

    @property
    def open(self) -> bool:
        return self._connection is not None

    async def execute(self, statement: sa.Executable, parameters: Parameters = None) -> Result:
        if self._connection is None:
            self._connection = await self._engine.connect()
            _latest.set(self)
        return await self._connection.execute(statement, parameters)

    async def commit(self) -> None:
        if self._connection is not None:
            await self._connection.commit()

    async def close(self) -> None:
        """Gives the connection back, and rolls back whatever was not committed."""
        connection, self._connection = self._connection, None
        if connection is not None:
            await connection.close()


_latest: ContextVar[Transaction | None] = ContextVar("transaction", default=None)


def outside_transaction(step: str) -> None:
    """Raises if a transaction is open. Slow steps call it, so that they never hold locks."""
    if (transaction := _latest.get()) and transaction.open:
        raise RuntimeError(f"{step} is slow: do it before the first statement, or as leased work")


class Ledger(Db):
    """Runs each statement by itself, or opens a transaction."""

    def __init__(self, url: str, connections: int) -> None:
        self._watchdog = Watchdog()
        new_engine = partial(_engine, url, connections, self._watchdog)
        # Two pools, so that a read never queues behind transactions that wait for a lock.
        self.engine = new_engine()
        self._autocommit = new_engine(isolation_level="AUTOCOMMIT", skip_autocommit_rollback=True)

    async def execute(self, statement: sa.Executable, parameters: Parameters = None) -> Result:
        async with self._autocommit.connect() as connection:
            return await connection.execute(statement, parameters)

    def transaction(self) -> Transaction:
        return Transaction(self.engine)

    async def close(self) -> None:
        await self.engine.dispose()
        await self._autocommit.dispose()
        await self._watchdog.close()


def _engine(url: str, connections: int, watchdog: Watchdog, **options: Any) -> AsyncEngine:
    return create_async_engine(
        sa.make_url(url).set(drivername="postgresql+psycopg"),
        pool_size=connections,
        max_overflow=0,
        pool_use_lifo=True,
        hide_parameters=True,
        json_serializer=to_json,
        json_deserializer=from_json,
        connect_args={"async_creator_fn": partial(_connect, watchdog)},
        **options,
    )


async def _connect(watchdog: Watchdog, **login: Any) -> WatchedConnection:
    # No start-up options, not even those in PGOPTIONS: PgBouncer refuses them.
    ours = {"connect_timeout": 5, "options": "", "autocommit": True}
    # A host that has vanished neither answers nor closes the connection.
    keepalive = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}
    unacknowledged = {"tcp_user_timeout": 60_000}
    connection = await watchdog.connect(**keepalive | unacknowledged | login | ours)
    try:
        first = "SELECT pg_backend_pid(), set_config('TimeZone', 'UTC', false)"
        [(pid, _)] = await (await connection.execute(first)).fetchall()
        if pid != connection.info.backend_pid:
            # This is a pooler, whose next session may have another statement under the same name.
            connection.prepare_threshold = None
        await connection.set_autocommit(False)
    except BaseException:
        await connection.close()
        raise
    return connection
