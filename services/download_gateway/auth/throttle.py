"""Limits guesses at passwords. The count is in the ledger, so it holds across replicas."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import TooManyRequests
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from download_gateway.accounts import folded
from download_gateway.keys import hash_of
from download_gateway.tables import accounts, guesses, logins, sign_in_links

feature = Feature()

WINDOW = timedelta(minutes=10)
GUESSES_AT_A_NAME = 5
GUESSES_FROM_AN_ADDRESS = 50
_LOGINS_KEPT = timedelta(days=90)


@asynccontextmanager
async def throttled(db: Db, name: str, address: str, now: datetime) -> AsyncIterator[None]:
    """Counts an attempt before it is checked, so that parallel attempts can't pass the limit."""
    at_name, from_address = _key_of(folded(name)), hash_of(f"address:{address}")
    refund = guesses.update().filter_by(key=from_address).values(count=guesses.c.count - 1)
    await _count(db, from_address, GUESSES_FROM_AN_ADDRESS, now)
    try:
        await _count(db, at_name, GUESSES_AT_A_NAME, now)
    except TooManyRequests:
        # Retries at a locked name must not lock the address too: a new password can't undo that.
        await db.execute(refund)
        raise
    yield
    await db.execute(guesses.delete().filter_by(key=at_name))
    await db.execute(refund)


async def unlock(db: Db, account_id: UUID) -> None:
    """Forgets the wrong guesses at an account's password."""
    name = await db.value(sa.select(accounts.c.folded_name).filter_by(id=account_id))
    await db.execute(guesses.delete().filter_by(key=_key_of(name)))


def _key_of(folded_name: str) -> str:
    """Hashed, because people type their password into the field for the name."""
    return hash_of(f"name:{folded_name}")


async def _count(db: Db, key: str, allowed: int, now: datetime) -> None:
    await db.execute(guesses.delete().filter_by(key=key).where(guesses.c.until <= now))
    first = insert(guesses).values(key=key, count=1, until=now + WINDOW)
    another = first.on_conflict_do_update(
        index_elements=["key"], set_={"count": guesses.c.count + 1}
    )
    count, until = (await db.execute(another.returning(*guesses.c["count", "until"]))).one()
    if count > allowed:
        seconds = math.ceil((until - now).total_seconds())
        raise TooManyRequests(
            Text.plural(
                "Too many wrong passwords. Try again in {count} minute.",
                "Too many wrong passwords. Try again in {count} minutes.",
                count=math.ceil(seconds / 60),
            ),
            retry_after=seconds,
        )


@feature.repeats(every=3600)
async def forget_old_sign_ins(lease: Lease) -> None:
    async with lease.step() as work:
        now = sa.func.now()
        await work.db.execute(guesses.delete().where(guesses.c.until < now))
        await work.db.execute(sign_in_links.delete().where(sign_in_links.c.expires_at < now))
        await work.db.execute(logins.delete().where(logins.c.expires_at < now - _LOGINS_KEPT))
