"""Makes messages idempotent: each id has one effect, and every repeat gets the same reply."""

import hashlib
from collections.abc import Awaitable, Callable
from datetime import timedelta

import sqlalchemy as sa
from pydantic import BaseModel
from pydantic_core import to_json
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.envelope import Envelope
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Message, Reply
from counterfoil_contracts.models import Incidental, Model
from counterfoil_contracts.refusals import IdempotencyKeyReused
from counterfoil_runtime.bus import encode
from counterfoil_runtime.commit import Committer
from counterfoil_runtime.ledger import Db
from counterfoil_runtime.tables import inbox
from counterfoil_runtime.work import Work

INBOX_AGE = timedelta(days=30)

_INSERT = (
    insert(inbox)
    .values({name: sa.bindparam(f"in_{name}") for name in ("scope", "id", "fingerprint", "reply")})
    .on_conflict_do_nothing()
)


class _InboxRow(Model):
    fingerprint: str
    reply: str


class Deduplicator:
    def __init__(self, db: Db, committer: Committer) -> None:
        self._db = db
        self._committer = committer

    async def handle_once(
        self,
        message: Message,
        handle: Callable[[Work], Awaitable[Reply]],
        reply_type: type[Reply],
        *,
        envelope: Envelope,
        sender: str,
        scope: str,
    ) -> Reply:
        """Repeats are rare, so the inbox is checked last: a repeat runs, and is rolled back."""
        id, request = envelope.id, fingerprint(message)
        row: dict[str, object] = {"in_scope": scope, "in_id": id, "in_fingerprint": request}
        try:
            async with self._committer.work(id, envelope.actor, sender, _INSERT, row) as work:
                reply = await handle(work)
                row["in_reply"] = encode(reply).decode()
        except Exception:
            # A repeat may also fail on the first one's effect, such as a name that it took.
            same_id = inbox.select().filter_by(scope=scope, id=id)
            if (earlier := await self._db.first(_InboxRow, same_id)) is None:
                raise
            if earlier.fingerprint != request:
                raise IdempotencyKeyReused(
                    Text(
                        "This Idempotency-Key was used for another request. "
                        "Use a new key for a new one."
                    )
                ) from None
            return reply_type.model_validate_json(earlier.reply)
        return reply


def fingerprint(message: Message) -> str:
    return hashlib.sha256(to_json([type(message).__name__, _canonical(message)])).hexdigest()


def _canonical(value: object) -> object:
    """Defaults are left out, so that a field added by a later release changes no fingerprint."""
    if isinstance(value, BaseModel):
        declared = {
            name: getattr(value, name)
            for name, field in type(value).model_fields.items()
            if Incidental not in field.metadata and getattr(value, name) != field.default
        }
        extra = {name: item for name, item in (value.model_extra or {}).items() if item is not None}
        return _canonical(declared | extra)
    if isinstance(value, Text):
        return str(value)  # the same words make the same request, translatable or not
    if isinstance(value, tuple | list):
        return [_canonical(item) for item in value]
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in sorted(value.items())}
    return value
