"""A login is a signed-in browser. Its cookie holds a secret, and the ledger that secret's hash."""

from datetime import datetime, timedelta
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.models import Model
from counterfoil_runtime.ledger import Db
from download_gateway.keys import hash_of, mint
from download_gateway.tables import accounts, logins

COOKIE = "counterfoil_login"
_LATEST_COUNT = 10


class Login(Model):
    id: UUID
    account_id: UUID
    name: str
    roles: tuple[str, ...]
    time_zone: str | None
    link_by: str | None
    """Who made the sign-in link that was used. None for a sign-in with the password."""
    created_at: datetime
    expires_at: datetime

    def actor(self) -> Actor:
        return Actor(
            id=self.account_id, name=self.name, kind="person", roles=self.roles, key_id=self.id
        )


_LOGINS = sa.select(logins, *accounts.c["name", "roles", "time_zone"]).join(accounts)


async def begin(
    db: Db, account_id: UUID, now: datetime, lifetime: timedelta, link_by: str | None = None
) -> str:
    """Starts a login, and returns the secret for its cookie."""
    secret, minted = mint("login")
    row = logins.insert().values(**dict(minted), account_id=account_id, link_by=link_by)
    await db.execute(row.values(created_at=now, expires_at=now + lifetime))
    return secret


async def find(db: Db, secret: str | None, now: datetime) -> Login | None:
    if not secret:
        return None
    live = _LOGINS.where(logins.c.expires_at > now, accounts.c.disabled_at.is_(None))
    return await db.first(Login, live.where(logins.c.sha256 == hash_of(secret)))


async def latest(db: Db, account_id: UUID) -> list[Login]:
    own = _LOGINS.where(logins.c.account_id == account_id)
    return await db.all(Login, own.order_by(logins.c.id.desc()).limit(_LATEST_COUNT))


async def end(db: Db, now: datetime, *which: sa.ColumnElement[bool]) -> None:
    live = logins.update().where(logins.c.expires_at > now, *which)
    await db.execute(live.values(expires_at=now))
