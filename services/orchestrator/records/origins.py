"""The receipts that a run has seen.

A file that the run exports carries all of them, because an agent can retype any figure.
"""

import hashlib
from collections.abc import Iterable
from uuid import UUID

import sqlalchemy as sa
from pydantic_core import to_json
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.i18n import Text, render_all
from counterfoil_contracts.services import ORCHESTRATOR
from counterfoil_runtime.ledger import Db, insert_json
from orchestrator.records.run_rows import RunRow
from orchestrator.tables import run_origins, runs

_SEEN = insert_json(
    run_origins, "seen", "run_id", "digest", "receipt_id", "origin"
).on_conflict_do_update(run_origins.primary_key, set_={"unread": False})


def run_receipt(run_id: UUID) -> str:
    return f"run:{run_id}"


def outside_origin(call_id: UUID, tool: str) -> Origin:
    """An outside system issues no receipt, so our record of the call stands for it."""
    return Origin(issuer=ORCHESTRATOR, receipt_id=f"tool-call:{call_id}", label=tool)


def _digest(origin: Origin) -> str:
    """Over the English label, so that it is the same whether or not the label is translatable."""
    return hashlib.sha256(to_json(render_all(origin.model_dump(), "en"))).hexdigest()[:32]


async def add(db: Db, run_id: UUID, seen: Iterable[Origin]) -> None:
    by_digest = {_digest(origin): origin for origin in seen}
    rows = [
        {"run_id": run_id, "digest": digest, "receipt_id": origin.receipt_id, "origin": origin}
        for digest, origin in sorted(by_digest.items())
    ]
    if rows:
        await db.execute(_SEEN, {"seen": to_json(rows).decode()})


async def inherit(db: Db, run_id: UUID, conversation_id: UUID) -> None:
    earlier = sa.select(runs.c.id).where(runs.c.conversation_id == conversation_id)
    held = sa.select(
        sa.literal(run_id), *run_origins.c["digest", "receipt_id", "origin"], sa.true()
    ).where(run_origins.c.run_id.in_(earlier))
    await db.execute(
        insert(run_origins).from_select([*run_origins.c], held).on_conflict_do_nothing()
    )


async def mark_read(db: Db, run_id: UUID) -> None:
    """The conversation's history has reached an agent, so its answer may rest on any of it."""
    await db.execute(run_origins.update().filter_by(run_id=run_id).values(unread=False))


async def seen_by(db: Db, run_id: UUID) -> list[Origin]:
    held = sa.select(run_origins.c.origin).where(run_origins.c.run_id == run_id)
    return sorted(map(Origin.model_validate, await db.values(held)), key=lambda o: o.label)


def authority_of(run: RunRow) -> list[Origin]:
    """The run and its ancestors: revoking any of them withdraws its files."""
    return [
        Origin(issuer=ORCHESTRATOR, receipt_id=run_receipt(id), label=Text("Run {id}", id=id))
        for id in (*run.ancestors, run.id)
    ]
