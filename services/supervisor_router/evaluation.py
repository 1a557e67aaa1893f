"""Evaluation, calibration and the dry run. None asks the language model or records a decision."""

from collections.abc import Sequence
from io import BytesIO

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.supervisor_router.decisions import RecordedDecision
from counterfoil_contracts.supervisor_router.lobs import LobChanged
from counterfoil_contracts.supervisor_router.sops import SopWarning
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
from supervisor_router.activation import ENCODER_WAIT_SECONDS, revise, with_warnings
from supervisor_router.decisions import readable
from supervisor_router.definition import Definition, md5
from supervisor_router.engine import calibration, scoring
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.router import Router, target_of
from supervisor_router.engine.tuning import default_tuning
from supervisor_router.routers import FittedLob
from supervisor_router.sop.parser import read_sop
from supervisor_router.sop.review import review
from supervisor_router.state import RouterState
from supervisor_router.tables import decisions

feature = Feature()

_QUOTED_CHARACTERS = 100


@feature.handles(Evaluate)
async def evaluate(query: Evaluate, work: Work[RouterState]) -> Scores:
    live, cases = await _router_and_cases(query, work)
    return await work.state.routers.in_thread(scoring.evaluate, live.router, cases)


@feature.handles(Calibrate)
async def calibrate(command: Calibrate, work: Work[RouterState]) -> Calibrated:
    (version, router), cases = await _router_and_cases(command, work)
    if not router.matcher.agents:
        raise InvalidRequest(
            Text("{lob} has no agent to calibrate. Put its cards first.", lob=command.lob)
        )
    in_thread = work.state.routers.in_thread
    before = await in_thread(scoring.evaluate, router, cases)
    encode, start = router.matcher.encode, default_tuning(not router.degraded)
    fitted, after = await in_thread(
        calibration.calibrate, version.definition, cases, encode, start, command.learn
    )

    def edit(live: Definition) -> Definition:
        if live.names() != version.definition.names():
            raise LobChanged(Text("The agents changed during the calibration. Calibrate again."))
        return live.changed(calibration=fitted)

    active = await revise(work, command.lob, edit, "calibration")
    if (by_hand := version.definition.scope_threshold) is not None:
        detail = Text(
            "The scope threshold {by_hand} was set by hand, and stays in force. The scores after "
            "calibration are for the calibration's own, {fitted}. Clear the first to use that.",
            by_hand=by_hand,
            fitted=fitted.tuning.scope,
        )
        active = with_warnings(active, SopWarning(code="threshold_set_by_hand", detail=detail))
    return Calibrated(**dict(active), before=before, after=after)


@feature.handles(TrySop)
async def try_sop(query: TrySop, work: Work[RouterState]) -> DryRun:
    routers = work.state.routers
    version, live = await routers.live(query.lob, wait_for_refit=True)
    await routers.in_thread(read_sop, query.sop, strict=version.definition.validate_format)
    definition = version.definition.changed(sop=query.sop)
    tried, has_model = await routers.fit(definition), work.state.model is not None
    newest = readable(version, work.actor).order_by(decisions.c.decision_id.desc())
    recent = await work.db.all(RecordedDecision, newest.limit(query.recent))
    return DryRun(
        sop_hash=md5(query.sop),
        warnings=await routers.in_thread(review, definition, tried, has_model=has_model),
        replayed=len(recent),
        changes=await routers.in_thread(_changes, recent, live, tried),
    )


async def _router_and_cases(
    request: Evaluate | Calibrate, work: Work[RouterState]
) -> tuple[FittedLob, tuple[Case, ...]]:
    routers = work.state.routers
    await work.objects.transit.get(request.cases, body := BytesIO())
    cases = (await routers.in_thread(Cases.model_validate_json, body.getvalue())).cases
    await routers.encoder_loader.get(ENCODER_WAIT_SECONDS)
    live = await routers.live(request.lob, wait_for_refit=True)
    known = set(live.version.definition.names())
    for number, case in enumerate(cases, 1):
        if case.agent is not None and case.agent not in known:
            raise InvalidRequest(
                Text(
                    "Case {number} expects {agent}, which is no agent of {lob}. "
                    "A case that is out of scope has the agent null.",
                    number=number,
                    agent=case.agent[:100],
                    lob=request.lob,
                )
            )
    return live, cases


def _changes(
    recent: Sequence[RecordedDecision], live: Router, tried: Router
) -> tuple[ChangedDecision, ...]:
    """Routes each message under both SOPs, so that only the SOP can cause a difference."""
    changes = []
    for decision in recent:
        request = RoutingRequest(query=decision.query, history=decision.history)
        before, after = (router.decide(request).choice for router in (live, tried))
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
