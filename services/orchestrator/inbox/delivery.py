"""Delivers a notification: into each recipient's inbox, and then to their channels."""

from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import urlencode
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.download_gateway import GetAccount, ListAccounts
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.inbox import Channel, Preferences
from counterfoil_contracts.values import Paging
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.work import Task
from counterfoil_skills.notifications import NewNotification, Notify
from orchestrator.inbox import channels
from orchestrator.records import confirmation_rows, run_rows
from orchestrator.state import Orchestrator
from orchestrator.tables import notifications, preferences

feature = Feature()


class Push(Task):
    notification_id: UUID
    channel: Channel
    language: Language
    also_for: tuple[UUID, ...] = ()
    """The notification's other recipients who have this channel."""


class _Recipient(Preferences):
    account_id: UUID


class _Addressed(NewNotification):
    account_id: UUID


@feature.works(Notify)
async def deliver(task: Notify, lease: Lease[Orchestrator]) -> None:
    recipients = set(task.accounts) | await _holders(lease, task)
    if not recipients:
        return
    fixed = dict(task.notice) | {"created_at": lease.now}
    rows = [fixed | {"id": new_id(), "account_id": account} for account in sorted(recipients)]
    new = insert(notifications).values(rows).on_conflict_do_nothing()
    async with lease.step(last=True) as work:
        if await _asks_too_late(work.db, task.notice):
            return
        told: dict[UUID, UUID] = dict(
            (await work.db.execute(new.returning(*notifications.c["account_id", "id"]))).all()
        )
        chosen = preferences.select().where(preferences.c.account_id.in_(told))
        members: defaultdict[Channel, list[_Recipient]] = defaultdict(list)
        for recipient in await work.db.all(_Recipient, chosen):
            for channel in recipient.channels:
                members[channel].append(recipient)
        for channel, (first, *others) in members.items():  # a group's chat gets it once
            work.start(
                Push(
                    notification_id=told[first.account_id],
                    channel=channel,
                    language=first.language or lease.state.settings.language,
                    also_for=tuple(other.account_id for other in others),
                )
            )


async def _asks_too_late(db: Db, notice: NewNotification) -> bool:
    """Whether it asks for a confirmation that has ended. The lock keeps one from ending now."""
    if notice.kind != "confirmation" or notice.run_id is None:
        return False
    await run_rows.lock(db, notice.run_id)
    pending = await confirmation_rows.pending(db, notice.run_id)
    return notice.link not in {asked.url for asked in pending}


async def _holders(lease: Lease, task: Notify) -> set[UUID]:
    holders: set[UUID] = set()
    admins: set[UUID] = set()
    paging = Paging(limit=200) if task.roles else None
    while paging:
        page = await lease.ask(ListAccounts(paging=paging))
        for actor in (account.relayed() for account in page.items):
            if "admin" in actor.roles and task.holding != "only_some":
                admins.add(actor.id)
            plain = actor.model_copy(update={"roles": tuple(set(actor.roles) - {"admin"})})
            held = list(map(plain.holds, task.roles))
            if any(held) and task.holding in ("any", "all" if all(held) else "only_some"):
                holders.add(actor.id)
        paging = Paging(cursor=page.next, limit=200) if page.next else None
    return holders.difference(task.but) or admins.difference(task.but)


@feature.works(Push, tries=8, at_once=4)
async def push(task: Push, lease: Lease[Orchestrator]) -> None:
    wanted = sa.select(notifications).filter_by(id=task.notification_id)
    notice = await lease.reads.first(_Addressed, wanted)  # a decision withdraws its request
    if notice is None or not await _any_enabled(lease, (notice.account_id, *task.also_for)):
        return
    if (secret := lease.state.settings.channels.get(task.channel.name.lower())) is None:
        raise LookupError(f"COUNTERFOIL_CHANNELS__{task.channel.name.upper()} is no longer set")
    url = secret.get_secret_value()
    if task.channel.to:
        url += ("&" if "?" in url else "?") + urlencode({"to": task.channel.to})
    origin = lease.state.settings.public_url
    link = f"{origin}{notice.link}" if origin and notice.link else None
    title, body = notice.title.render(task.language), notice.body.render(task.language)
    try:
        await channels.send(url, channels.ChannelMessage(title, body, link))
    except channels.NotDelivered as reason:
        raise ConnectionError(f"the channel {task.channel.name} failed: {reason}") from None


async def _any_enabled(lease: Lease, account_ids: Iterable[UUID]) -> bool:
    for account_id in account_ids:
        if not (await lease.ask(GetAccount(account_id=account_id))).disabled_at:
            return True
    return False
