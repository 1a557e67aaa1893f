"""API keys. A secret is made here and shown once; only its hash is kept or sent anywhere."""

import hashlib
import secrets

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.download_gateway import (
    CreateKey,
    Key,
    ListKeys,
    Minted,
    NewKey,
    RevokeKey,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound, Unauthenticated
from counterfoil_contracts.values import Page
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work
from download_gateway.tables import accounts, keys

feature = Feature()

_ACTOR_BY_KEY = (
    sa.select(*accounts.c["id", "name", "roles"], keys.c.kind, keys.c.id.label("key_id"))
    .join_from(keys, accounts)
    .where(keys.c.sha256 == sa.bindparam("sha256"))
    .where(keys.c.revoked_at.is_(None), accounts.c.disabled_at.is_(None))
)


def hash_of(secret: str) -> str:
    """A fast hash is enough: the secrets are 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()


def mint(prefix: str = "cf") -> tuple[str, Minted]:
    secret = f"{prefix}_{secrets.token_urlsafe(32)}"
    return secret, Minted(id=new_id(), sha256=hash_of(secret))


async def authenticate(db: Db, api_key: str | None) -> Actor:
    if not api_key:
        raise Unauthenticated(Text("Send an API key, in X-API-Key or as Authorization: Bearer."))
    if actor := await db.first(Actor, _ACTOR_BY_KEY, {"sha256": hash_of(api_key)}):
        return actor
    raise Unauthenticated(Text("This key is unknown or revoked, or its account is disabled."))


@feature.handles(CreateKey)
async def create_key(command: CreateKey, work: Work) -> NewKey:
    row = keys.insert().values(
        id=command.key.id,
        sha256=command.key.sha256,
        account_id=work.actor.id,
        name=command.name,
        kind=command.kind,
        created_at=work.now,
    )
    return await work.db.one(NewKey, row.returning(keys))


@feature.handles(RevokeKey)
async def revoke_key(command: RevokeKey, work: Work) -> Key:
    revoke = keys.update().where(keys.c.id == command.key_id).returning(keys)
    if not work.actor.holds("admin"):
        revoke = revoke.where(keys.c.account_id == work.actor.id)
    since = sa.func.coalesce(keys.c.revoked_at, work.now)
    if key := await work.db.first(Key, revoke.values(revoked_at=since)):
        return key
    raise NotFound(Text("You have no key {key_id}.", key_id=command.key_id))


@feature.handles(ListKeys)
async def list_keys(query: ListKeys, work: Work) -> Page[Key]:
    own = keys.select().where(keys.c.account_id == work.actor.id)
    return await work.db.page(Key, own, keys.c.id, query.paging)
