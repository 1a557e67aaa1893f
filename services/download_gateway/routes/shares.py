"""Routes for shares, which need the gateway's own knowledge of accounts."""

from typing import Self
from uuid import UUID

from pydantic import AwareDatetime, Field, model_validator

from counterfoil_contracts.artifact_store import CreateShare, ListShares, Share
from counterfoil_contracts.endpoints import FILES
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.values import Name, Ordinal, Page
from download_gateway import parties
from download_gateway.http.caller import CurrentCaller, WantedPage
from download_gateway.http.routing import Body, api_router

router = api_router(FILES)


class ShareRequest(Body):
    """For `artifact_id` and `revision`, or for `reservation_id`."""

    account_id: UUID | None = None
    account_name: Name | None = Field(None, description="In place of `account_id`")
    artifact_id: UUID | None = None
    revision: Ordinal | None = None
    reservation_id: UUID | None = None
    expires_at: AwareDatetime | None = None

    @model_validator(mode="after")
    def _names_one_account(self) -> Self:
        if bool(self.account_id) == bool(self.account_name):
            raise ValueError(Text("give either account_id or account_name"))
        return self


@router.post("/shares")
async def create_share(body: ShareRequest, caller: CurrentCaller) -> Share:
    CreateShare.access.check(caller.actor)  # before the lookup shows which accounts exist
    who = body.account_id or str(body.account_name)
    recipient = await parties.enabled(caller.gateway.runtime.ledger, who)
    return await caller.ask(CreateShare.model_validate(dict(body) | {"recipient": recipient}))


@router.get("/shares")
async def list_shares(
    paging: WantedPage,
    caller: CurrentCaller,
    received: bool = False,
    artifact_id: UUID | None = None,
) -> Page[Share]:
    """The shares that you have made or, with `received`, what is shared with you."""
    page = await caller.ask(ListShares(received=received, artifact_id=artifact_id, paging=paging))
    sharers = {share.sharer.id for share in page.items}
    ended = await parties.disabled(caller.gateway.runtime.ledger, sharers)
    return Page(items=tuple(s for s in page.items if s.sharer.id not in ended), next=page.next)
