"""The one way in which a LOB changes: checked, fitted and replayed first, then one insert."""

from collections.abc import Callable

from pydantic_core import to_json
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.supervisor_router.lobs import Activation, LobChanged, Origin
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.work import Work
from supervisor_router import tables, versions
from supervisor_router.deciding.fitting import MAX_EXAMPLES, card_examples
from supervisor_router.definition import Definition
from supervisor_router.sop.review import review
from supervisor_router.state import State
from supervisor_router.versions import Version

Edit = Callable[[Definition], Definition]

ENCODER_PATIENCE = 90
"""Seconds that a person's change waits for the encoder's first download."""

_MAX_CARDS_BYTES = 220 * 1024  # they must fit one reply


async def revise(
    work: Work[State], lob: str, edit: Edit, origin: Origin, replaces: int | None = None
) -> Activation:
    """If another change lands meanwhile, `edit` is applied again on top of it."""
    routers = work.state.routers
    if work.actor.kind != "service":
        await routers.supply.get(ENCODER_PATIENCE)
    while True:
        live = await versions.find(work.reads, lob)
        version_no = live.version_no if live else 0
        if replaces not in (None, version_no):
            raise LobChanged(f"{lob} is now at version {version_no}. Look at it, and try again.")
        definition = edit(live.definition if live else Definition())
        if live and definition == live.definition:
            await routers.of(live.id, settled=True)
            return live.activation()

        _check_size(definition)
        router = await routers.fit(definition)
        has_model = work.state.model is not None
        warnings = await routers.aside(review, definition, router, has_model=has_model)
        sop_hash, now = definition.sop_hash(), work.now
        version = Version(
            id=new_id(),
            lob=lob,
            version_no=version_no + 1,
            definition=definition,
            sop_hash=sop_hash,
            sop_updated_at=live.sop_updated_at if live and live.sop_hash == sop_hash else now,
            warnings=warnings,
            origin=origin,
            created_by=work.actor.id,
            created_at=now,
        )
        routers.keep(version, router)
        row = insert(tables.versions).values(dict(version)).on_conflict_do_nothing()
        if await work.db.value(row.returning(tables.versions.c.id)):
            work.wake(versions.CHANGES)
            return version.activation()


def _check_size(definition: Definition) -> None:
    if (count := len(card_examples(definition))) > MAX_EXAMPLES:
        raise InvalidRequest(
            f"The cards have {count:,} examples and clauses, and the limit is {MAX_EXAMPLES:,}. "
            "Ten to twenty examples an agent are enough."
        )
    if (size := len(to_json([definition.agents, definition.remote_cards]))) > _MAX_CARDS_BYTES:
        raise InvalidRequest(
            f"The cards have {size:,} bytes, and the limit is {_MAX_CARDS_BYTES:,}. Split the LOB."
        )
