"""Links that sign a browser in once: for a new account, and for a forgotten password."""

from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.download_gateway import CreateSignInLink, SignInLink
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Unauthenticated
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Work
from download_gateway.accounts import require_managed
from download_gateway.keys import hash_of
from download_gateway.tables import sign_in_links

feature = Feature()

_LIFETIME = timedelta(days=1)


class RedeemedLink(Model):
    account_id: UUID
    made_by: str


@feature.handles(CreateSignInLink)
async def create_link(command: CreateSignInLink, work: Work) -> SignInLink:
    """An account has one link at a time."""
    await require_managed(work, command.account_id)
    link = dict(command.link) | {"made_by": work.actor.name, "expires_at": work.now + _LIFETIME}
    row = insert(sign_in_links).values(account_id=command.account_id, **link)
    latest = row.on_conflict_do_update(index_elements=["account_id"], set_=link)
    return await work.db.one(SignInLink, latest.returning(sign_in_links))


async def redeem(db: Db, secret: str, now: datetime) -> RedeemedLink:
    link = sign_in_links.delete().filter_by(sha256=hash_of(secret))
    unexpired = link.where(sign_in_links.c.expires_at > now).returning(sign_in_links)
    if redeemed := await db.first(RedeemedLink, unexpired):
        return redeemed
    raise Unauthenticated(
        Text("This link has been used or has expired. Ask an administrator for a new one.")
    )
