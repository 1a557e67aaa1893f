"""Changes a claim. Every step is checked, written to the history and traced here."""

from typing import Any

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import ConfirmationVoid
from counterfoil_contracts.orchestrator.expenses import (
    Claim,
    ClaimChanged,
    ClaimSummary,
    WhichClaim,
    WrongStatus,
)
from counterfoil_contracts.refusals import Forbidden, NotFound
from counterfoil_skills import Call, Db, SkillContext
from skills.expenses.claims import rows
from skills.expenses.claims.states import HOLDING, TRANSITIONS, Action
from skills.expenses.receipts import access
from skills.expenses.receipts.rows import attached_to
from skills.expenses.replies import cite, claim_params
from skills.expenses.tables import claims, history


def require_allowed(action: Action, claim: ClaimSummary, actor: Actor) -> None:
    transition, params = TRANSITIONS[action], claim_params(claim)
    if not transition.by_finance and claim.owner_id != actor.id:
        raise Forbidden(Text("Only {owner} can do this with {claim_no}.", **params))
    people = (actor.id, actor.acted_by and actor.acted_by.id)
    if transition.not_by_owner and claim.owner_id in people:
        if action == "approve":
            raise Forbidden(Text("Nobody approves their own claim. Ask another person in finance."))
        raise Forbidden(
            Text(
                "Nobody records the payment of their own claim. Ask another person in finance to "
                "record {claim_no}.",
                **params,
            )
        )
    if claim.status not in transition.before:
        raise WrongStatus(_wrong_status(action, params))
    if action == "return" and claim.batch_no:
        raise WrongStatus(
            Text(
                "{claim_no} is in batch {batch_no}, which may be with the bank, so it can't be "
                "returned.",
                batch_no=claim.batch_no,
                **params,
            )
        )


def _wrong_status(action: Action, params: dict[str, str]) -> Text:
    return {
        "update": Text(
            "{claim_no} is {status}, so it can't be changed. A submitted claim can be withdrawn "
            "first.",
            **params,
        ),
        "attach": Text(
            "{claim_no} is {status}, so nothing can be attached. A submitted claim can be "
            "withdrawn first.",
            **params,
        ),
        "submit": Text("{claim_no} is already {status}.", **params),
        "withdraw": Text(
            "{claim_no} is {status}. Only a submitted claim can be withdrawn.", **params
        ),
        "approve": Text(
            "{claim_no} is {status}. Only a submitted claim can be approved.", **params
        ),
        "return": Text(
            "{claim_no} is {status}. Only a submitted or approved claim can be returned.", **params
        ),
        "pay": Text("{claim_no} is {status}. Only an approved claim can be paid.", **params),
    }[action]


def changed_since_seen(claim: ClaimSummary) -> Text:
    return Text(
        "{claim_no} has changed since you saw it. It is now {status}, for {total}.",
        **claim_params(claim),
    )


async def lock_for(action: Action, which: WhichClaim, call: Call) -> ClaimSummary:
    """Locks the claim. Refuses if it has changed since the caller saw it, or forbids `action`."""
    try:
        claim = await rows.summary(call.db, which.claim_id, call.actor, lock=True)
    except NotFound:
        if call.expected_version is None:
            raise
        raise ConfirmationVoid(Text("The claim was withdrawn after you saw it.")) from None
    if call.expected_version not in (None, claim.version):
        raise ConfirmationVoid(changed_since_seen(claim))
    if getattr(which, "version", None) not in (None, claim.version):
        raise ClaimChanged(changed_since_seen(claim))
    require_allowed(action, claim, call.actor)
    return claim


async def take(
    action: Action, before: ClaimSummary, call: Call, note: str = "", **columns: Any
) -> ClaimSummary:
    """Moves a locked claim to its next status and version, and publishes the step's event."""
    transition = TRANSITIONS[action]
    moved = {"status": transition.after, "version": before.version + 1}
    change = claims.update().filter_by(claim_id=before.claim_id)
    change = change.values(updated_at=call.now, **moved, **columns)
    claim = await call.db.one(ClaimSummary, change.returning(claims))
    await record(action, before, claim, call, note)
    access_changes = (before.status in HOLDING) != (claim.status in HOLDING)
    if access_changes and await attached_to(call.db, claim.claim_id):
        access.update_after(call, claim.claim_id)
    if transition.event:
        call.publish(transition.event.of(claim, call.actor))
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


async def as_output(claim: ClaimSummary, call: Call, db: Db) -> Claim:
    """The whole claim, which is also added to the call's origins."""
    call.origins.append(origin_of(claim, call.actor))
    return await load_checked(claim, call, db)


async def load_checked(claim: ClaimSummary, context: SkillContext, db: Db) -> Claim:
    # A caller can name a later `today`, which must not let a future line pass.
    today = min(context.run.today, context.run.started_on)
    return await rows.load(db, claim, context.actor, today)


def origin_of(claim: ClaimSummary, reader: Actor) -> Origin:
    """Only finance may read a file that is made from someone else's claim."""
    names = cite(claim).model_dump(include={"issuer", "receipt_id", "label"})
    return Origin(**names, roles=() if claim.owner_id == reader.id else ("finance",))
