"""Evaluation, calibration and the dry run. None asks the language model or records a decision."""

from collections.abc import Sequence
from io import BytesIO

from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.supervisor_router.decisions import RecordedDecision
from counterfoil_contracts.supervisor_router.lobs import LobChanged
from counterfoil_contracts.supervisor_router.trials import (
    Calibrate,
    Calibrated,
    Case,
    Cases,
    ChangedDecision,
    DryRun,
    Evaluate,
    Scores,
    TrySop,
)
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from supervisor_router.deciding import calibration, scoring
from supervisor_router.deciding.router import Router, target_of
from supervisor_router.deciding.situation import Situation
from supervisor_router.deciding.tuning import shipped_tuning
from supervisor_router.decisions import readable
from supervisor_router.definition import Definition, md5
from supervisor_router.revising import ENCODER_PATIENCE, revise
from supervisor_router.routers import Fitted
from supervisor_router.sop.outline import read_sop
from supervisor_router.sop.review import review
from supervisor_router.state import State
from supervisor_router.tables import decisions

feature = Feature()

_QUOTED_CHARACTERS = 100


@feature.handles(Evaluate)
async def evaluate(query: Evaluate, work: Work[State]) -> Scores:
    live, cases = await _prepared(query, work)
    return await work.state.routers.aside(scoring.evaluate, live.router, cases)


@feature.handles(Calibrate)
async def calibrate(command: Calibrate, work: Work[State]) -> Calibrated:
    (version, router), cases = await _prepared(command, work)
    if not router.matcher.agents:
        raise InvalidRequest(f"{command.lob} has no agent to calibrate. Put its cards first.")
    aside = work.state.routers.aside
    before = await aside(scoring.evaluate, router, cases)
    encode, start = router.matcher.encode, shipped_tuning(not router.degraded)
    fitted, after = await aside(
        calibration.calibrate, version.definition, cases, encode, start, command.learn
    )

    def edit(live: Definition) -> Definition:
        if live.names() != version.definition.names():
            raise LobChanged("The agents changed during the calibration. Calibrate again.")
        return live.changed(calibration=fitted)

    active = await revise(work, command.lob, edit, "calibration")
    return Calibrated(**dict(active), before=before, after=after)


@feature.handles(TrySop)
async def try_sop(query: TrySop, work: Work[State]) -> DryRun:
    routers = work.state.routers
    version, live = await routers.live(query.lob, settled=True)
    await routers.aside(read_sop, query.sop, strict=version.definition.validate_format)
    definition = version.definition.changed(sop=query.sop)
    tried, has_model = await routers.fit(definition), work.state.model is not None
    newest = readable(version, work.actor).order_by(decisions.c.decision_id.desc())
    recent = await work.db.all(RecordedDecision, newest.limit(query.recent))
    return DryRun(
        sop_hash=md5(query.sop),
        warnings=await routers.aside(review, definition, tried, has_model=has_model),
        replayed=len(recent),
        changes=await routers.aside(_changes, recent, live, tried),
    )


async def _prepared(
    trial: Evaluate | Calibrate, work: Work[State]
) -> tuple[Fitted, tuple[Case, ...]]:
    routers = work.state.routers
    await work.objects.transit.get(trial.cases, body := BytesIO())
    cases = (await routers.aside(Cases.model_validate_json, body.getvalue())).cases
    await routers.supply.get(ENCODER_PATIENCE)
    live = await routers.live(trial.lob, settled=True)
    known = {None, *live.version.definition.names()}
    for number, case in enumerate(cases, 1):
        if case.agent not in known:
            raise InvalidRequest(
                f"Case {number} expects {case.agent}, which is no agent of {trial.lob}. "
                "A case that is out of scope has the agent null."
            )
    return live, cases


def _changes(
    recent: Sequence[RecordedDecision], live: Router, tried: Router
) -> tuple[ChangedDecision, ...]:
    """Both sides are decided afresh, so that what differs is the SOP's doing alone."""
    changes = []
    for decision in recent:
        situation = Situation(query=decision.query, history=decision.history)
        before, after = (router.decide(situation).verdict for router in (live, tried))
        if target_of(before) != target_of(after):
            change = ChangedDecision(
                decision_id=decision.decision_id,
                query=decision.query[:_QUOTED_CHARACTERS],
                before=target_of(before),
                after=target_of(after),
                line=after.basis.line,
            )
            changes.append(change)
    return tuple(changes)
