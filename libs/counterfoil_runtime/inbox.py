"""One effect for each message id, and the same reply for every repeat."""

import hashlib
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import TYPE_CHECKING

import sqlalchemy as sa
from pydantic import BaseModel
from pydantic_core import to_json
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.envelope import Envelope
from counterfoil_contracts.messages import Incidental, Message, Model, Reply
from counterfoil_contracts.refusals import IdempotencyKeyReused
from counterfoil_runtime.bus import encode
from counterfoil_runtime.tables import inbox
from counterfoil_runtime.work import Work, committing

if TYPE_CHECKING:
    from counterfoil_runtime.runtime import Runtime

INBOX_AGE = timedelta(days=30)

_REMEMBER = (
    insert(inbox)
    .values({name: sa.bindparam(f"in_{name}") for name in ("scope", "id", "fingerprint", "reply")})
    .on_conflict_do_nothing()
)


class _Handled(Model):
    fingerprint: str
    reply: str


async def handle_once(
    runtime: "Runtime",
    message: Message,
    handle: Callable[[Work], Awaitable[Reply]],
    reply_type: type[Reply],
    *,
    envelope: Envelope,
    sender: str,
    scope: str,
) -> Reply:
    """Repeats are rare, so the inbox is consulted last: a repeat runs, and is rolled back."""
    request = fingerprint(message)
    row: dict[str, object] = {"in_scope": scope, "in_id": envelope.id, "in_fingerprint": request}
    try:
        async with committing(runtime, envelope.id, envelope.actor, sender, _REMEMBER, row) as work:
            reply = await handle(work)
            row["in_reply"] = encode(reply).decode()
    except Exception:
        # A repeat may also fail on the first one's own effect, such as a name now taken.
        same_id = inbox.select().where(inbox.c.scope == scope, inbox.c.id == envelope.id)
        if (earlier := await runtime.ledger.first(_Handled, same_id)) is None:
            raise
        if earlier.fingerprint != request:
            raise IdempotencyKeyReused(
                "This Idempotency-Key was used for another request. Use a new key for a new one."
            ) from None
        return reply_type.model_validate_json(earlier.reply)
    return reply


def fingerprint(message: Message) -> str:
    return hashlib.sha256(to_json([type(message).__name__, _essence(message)])).hexdigest()


def _essence(value: object) -> object:
    """Defaults are left out, so that a field added by a later release changes no fingerprint."""
    if isinstance(value, BaseModel):
        return {
            name: _essence(getattr(value, name))
            for name, field in sorted(type(value).model_fields.items())
            if Incidental not in field.metadata and getattr(value, name) != field.default
        }
    if isinstance(value, tuple | list):
        return [_essence(item) for item in value]
    if isinstance(value, dict):
        return {key: _essence(item) for key, item in sorted(value.items())}
    return value
