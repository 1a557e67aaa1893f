"""Activates a new version of a LOB: checks, fits and reviews it, then inserts one row."""

from collections.abc import Callable

from pydantic_core import to_json
from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.supervisor_router.lobs import (
    Activation,
    LobChanged,
    LobRevised,
    Origin,
    SopActivated,
)
from counterfoil_contracts.supervisor_router.sops import SopWarning
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.work import Work
from supervisor_router import tables, versions
from supervisor_router.definition import Definition
from supervisor_router.engine.builder import MAX_EXAMPLES, card_examples
from supervisor_router.sop.review import review
from supervisor_router.state import RouterState
from supervisor_router.versions import StoredLobVersion

Edit = Callable[[Definition], Definition]

ENCODER_WAIT_SECONDS = 90
"""Seconds that a person's change waits for the encoder's first download."""

_MAX_CARDS_BYTES = 220 * 1024  # they must fit one reply


async def revise(
    work: Work[RouterState], lob: str, edit: Edit, origin: Origin, replaces: int | None = None
) -> Activation:
    """If another change lands meanwhile, `edit` is applied again on top of it."""
    routers = work.state.routers
    if work.actor.kind != "service":
        await routers.encoder_loader.get(ENCODER_WAIT_SECONDS)
    while True:
        live = await versions.find(work.reads, lob)
        version_no = live.version_no if live else 0
        if replaces not in (None, version_no):
            raise LobChanged(
                Text(
                    "{lob} is now at version {version_no}. Look at it, and try again.",
                    lob=lob,
                    version_no=version_no,
                )
            )
        definition = edit(live.definition if live else Definition())
        if live and definition == live.definition:
            router = (await routers.of(live.id, wait_for_refit=True)).router
            return receipt(live, calibrated=router.calibrated)

        _check_size(definition)
        router = await routers.fit(definition)
        has_model = work.state.model is not None
        warnings = await routers.in_thread(review, definition, router, has_model=has_model)
        sop_hash, now = definition.sop_hash(), work.now
        version = StoredLobVersion(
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
        routers.cache(version, router)
        row = insert(tables.versions).values(dict(version)).on_conflict_do_nothing()
        if await work.db.value(row.returning(tables.versions.c.id)):
            _announce(work, version, live)
            return receipt(version, calibrated=router.calibrated)


def receipt(version: StoredLobVersion, *, calibrated: bool) -> Activation:
    """Whether a calibration is in use is not stored, since the encoder can come and go."""
    active = Activation.model_validate({**dict(version), "calibrated": calibrated})
    if (stored := version.definition.calibration) is None or calibrated:
        return active
    if stored.tuning.encoder:
        why = Text(
            "The calibration is not in use: it was fitted with the encoder, which is missing now. "
            "It applies again when the encoder is back."
        )
    else:
        why = Text(
            "The calibration is not in use: it was fitted while the encoder was missing. "
            "Calibrate again."
        )
    return with_warnings(active, SopWarning(code="calibration_unused", detail=why))


def with_warnings(active: Activation, *more: SopWarning) -> Activation:
    return active.model_copy(update={"warnings": (*active.warnings, *more)})


def _announce(work: Work[RouterState], new: StoredLobVersion, old: StoredLobVersion | None) -> None:
    work.wake(versions.CHANGES)
    revised = LobRevised(lob=new.lob, version_no=new.version_no, origin=new.origin)
    work.publish(revised)
    if new.sop_hash and new.sop_hash != (old and old.sop_hash):
        work.publish(
            SopActivated(**dict(revised), sop_hash=new.sop_hash, warnings=len(new.warnings))
        )


def _check_size(definition: Definition) -> None:
    if (count := len(card_examples(definition))) > MAX_EXAMPLES:
        raise InvalidRequest(
            Text(
                "The cards have {count:number} examples and clauses, and the limit is "
                "{limit:number}. Ten to twenty examples an agent are enough.",
                count=count,
                limit=MAX_EXAMPLES,
            )
        )
    if (size := len(to_json([definition.agents, definition.remote_cards]))) > _MAX_CARDS_BYTES:
        raise InvalidRequest(
            Text(
                "The cards have {size:number} bytes, and the limit is {limit:number}. "
                "Split the LOB.",
                size=size,
                limit=_MAX_CARDS_BYTES,
            )
        )
