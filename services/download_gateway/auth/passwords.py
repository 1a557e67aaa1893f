"""Passwords, kept as argon2id hashes."""

import unicodedata
from uuid import UUID

import sqlalchemy as sa
from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from counterfoil_contracts.download_gateway import SetPassword, WrongPassword
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Done
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.pools import ThreadPool
from counterfoil_runtime.work import Work
from download_gateway.accounts import folded, require_managed
from download_gateway.auth import logins, throttle
from download_gateway.tables import accounts, sign_in_links
from download_gateway.tables import logins as login_rows

feature = Feature()

_hasher = PasswordHasher()
_hashing = ThreadPool(2)  # each hash takes 64 MiB


@feature.handles(SetPassword)
async def set_password(command: SetPassword, work: Work) -> Done:
    """Also ends the account's other logins, and cancels its sign-in link."""
    await require_managed(work, account := command.account_id)
    changed = accounts.update().filter_by(id=account)
    await work.db.execute(changed.values(password_hash=command.password_hash))
    await work.db.execute(sign_in_links.delete().filter_by(account_id=account))
    await throttle.unlock(work.db, account)
    others = login_rows.c.id != work.actor.key_id
    await logins.end(work.db, work.now, login_rows.c.account_id == account, others)
    return Done()


async def is_set(db: Db, account_id: UUID) -> bool:
    return bool(await db.value(sa.select(accounts.c.password_hash).filter_by(id=account_id)))


async def hashed(password: str) -> str:
    return await _hashing.run(_hasher.hash, _normalized(password))


async def check(db: Db, name: str, password: str) -> UUID:
    """The account's id. A wrong name gets the same refusal as a wrong password, as slowly."""
    named = sa.select(*accounts.c["id", "password_hash"])
    found = await db.execute(named.filter_by(folded_name=folded(name), disabled_at=None))
    account_id, stored = found.first() or (None, None)
    if not await _hashing.run(_matches, stored, _normalized(password)):
        raise WrongPassword(Text("The name or the password is wrong."))
    assert isinstance(account_id, UUID)
    return account_id


def _matches(stored: str | None, password: str) -> bool:
    if stored is None:
        _hasher.hash(password)
        return False
    try:
        return _hasher.verify(stored, password)
    except VerifyMismatchError:
        return False


def _normalized(password: str) -> str:
    """A Chinese input method may be typing full-width letters, unseen behind the dots."""
    return unicodedata.normalize("NFKC", password)
