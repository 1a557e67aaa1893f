"""The one way in which a claim changes: a step that is allowed, recorded, traced and announced."""

from typing import Any

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.console import claim_page
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.orchestrator.calls import ConfirmationVoid
from counterfoil_contracts.orchestrator.expenses import (
    Claim,
    ClaimChanged,
    ClaimSummary,
    WhichClaim,
    WrongStatus,
)
from counterfoil_contracts.refusals import Forbidden, NotFound
from counterfoil_skills import Call, Db, NewNotification, SkillContext
from counterfoil_skills.notifications import Notify
from skills.expenses.claims import rows
from skills.expenses.claims.states import HOLDING, STEPS, Action
from skills.expenses.receipts import access
from skills.expenses.receipts.rows import attached_to
from skills.expenses.tables import claims, history
from skills.expenses.replies import cite, named, say, who


def permit(action: Action, claim: ClaimSummary, actor: Actor, language: Language) -> None:
    step, own, fields = STEPS[action], claim.owner_id == actor.id, named(claim, language)
    if not step.by_finance and not own:
        raise Forbidden(say("only_the_owner", language, **fields))
    if step.needs_another and claim.owner_id in (actor.id, actor.acted_by and actor.acted_by.id):
        raise Forbidden(say(f"cannot_{action}_own", language, **fields))
    if claim.status not in step.before:
        raise WrongStatus(say(f"cannot_{action}", language, **fields))
    if action == "return" and claim.batch_no:
        raise WrongStatus(say("already_batched", language, batch_no=claim.batch_no, **fields))


async def ready_for(action: Action, which: WhichClaim, call: Call) -> ClaimSummary:
    """The claim, locked, if it is as the caller last saw it."""
    language = call.run.language
    try:
        claim = await rows.summary(call.db, which.claim_id, call.actor, language, lock=True)
    except NotFound:
        if call.expected_version is None:
            raise
        raise ConfirmationVoid(say("withdrawn_since", language)) from None
    if call.expected_version not in (None, claim.version):
        raise ConfirmationVoid(say("changed_since", language, **named(claim, language)))
    if getattr(which, "version", None) not in (None, claim.version):
        raise ClaimChanged(say("changed_since", language, **named(claim, language)))
    permit(action, claim, call.actor, language)
    return claim


async def take(
    action: Action, before: ClaimSummary, call: Call, note: str = "", **columns: Any
) -> ClaimSummary:
    moved = {"status": STEPS[action].after, "version": before.version + 1}
    change = claims.update().filter_by(claim_id=before.claim_id)
    change = change.values(updated_at=call.now, **moved, **columns)
    claim = await call.db.one(ClaimSummary, change.returning(claims))
    await record(action, before, claim, call, note)
    changes_hands = (before.status in HOLDING) != (claim.status in HOLDING)
    if changes_hands and await attached_to(call.db, claim.claim_id):
        access.update_after(call, claim.claim_id)
    if action not in ("update", "attach"):
        _announce(action, claim, call, note)
    return claim


async def record(
    action: str, before: ClaimSummary | None, claim: ClaimSummary, call: Call, note: str = ""
) -> None:
    entry = history.insert().values(
        claim_id=claim.claim_id,
        version=claim.version,
        action=action,
        status=claim.status,
        actor_id=call.actor.id,
        actor_name=call.actor.name,
        acted_by=call.actor.acted_by,
        note=note,
        run_id=call.run.id,
        at=call.now,
    )
    await call.db.execute(entry)
    old, new = before.model_dump(mode="json") if before else {}, claim.model_dump(mode="json")
    for field in ("claim_id", "claim_no", "status", "total", "currency"):
        call.changed(claim.claim_no, field, old.get(field), new[field])


async def shown(claim: ClaimSummary, call: Call, db: Db) -> Claim:
    call.origins.append(origin_of(claim, call.actor))
    return await checked(claim, call, db)


async def checked(claim: ClaimSummary, turn: SkillContext, db: Db) -> Claim:
    return await rows.whole(
        db, claim, turn.actor, min(turn.run.today, turn.run.started_on), turn.run.language
    )


def origin_of(claim: ClaimSummary, reader: Actor) -> Origin:
    """A file that is made from another's claim is for finance alone."""
    names = cite(claim).model_dump(include={"issuer", "receipt_id", "label"})
    return Origin(**names, roles=() if claim.owner_id == reader.id else ("finance",))


def _announce(action: Action, claim: ClaimSummary, call: Call, note: str) -> None:
    def worded(key: str, language: Language) -> str:
        actor = who(call.actor.name, call.actor.acted_by, language)
        return say(key, language, actor=actor, note=note, **named(claim, language)).rstrip()

    def text(key: str) -> Text:
        return Text("{en}", en=worded(key, "en"), zh=worded(key, "zh"))

    notice = NewNotification(
        kind=f"claim_{'withdrawn' if action == 'withdraw' else claim.status}",
        title=text(f"notice_{action}"),
        body=text("notice_body"),
        link=None if claim.status == "draft" else claim_page(claim.claim_id),
    )
    if STEPS[action].by_finance:
        call.start(Notify(notice=notice, accounts=(claim.owner_id,), roles=(), but=()))
    else:
        call.start(Notify(notice=notice, accounts=(), roles=("finance",), but=(claim.owner_id,)))
