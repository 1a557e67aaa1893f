"""Routing scores, by five-fold cross-validation over dialogues.

For each fold the gate is fitted from nothing on the other folds, and so is the calibration.

Usage: python -m tests.benchmarks.routing_quality DATA/* [--no-encoder]
"""

import sys
from collections import defaultdict

from threadpoolctl import threadpool_limits

from supervisor_router.definition import Calibration
from supervisor_router.engine.builder import fit
from supervisor_router.engine.calibration import FOLDS, calibrate, follows
from supervisor_router.engine.scoring import request_of, scores_of
from supervisor_router.engine.tuning import default_tuning
from tests.support.routing import encoder
from tests.support.routing_data import DataSet, fit_gate


def after_own_choices(router, cases):
    """Each turn's history names the agents that the router chose, and not the right ones."""
    earlier, chosen = None, []
    for case in cases:
        if not (earlier and follows(earlier, case)):
            chosen = []
        agents, turns = reversed(chosen), []
        agent = next(agents, None)
        for turn in reversed(case.history):
            turns.insert(0, turn.model_copy(update={"agent": agent}))
            agent = next(agents, None) if turn.role == "user" else agent
        choice = router.decide(request_of(case.model_copy(update={"history": turns}))).choice
        chosen.append(choice.agent)
        earlier = case
        yield case, choice


def measure(data, starts, encode):
    given, own = defaultdict(list), defaultdict(list)
    for fold, start in enumerate(starts):
        others, cases = data.without(fold), data.within(fold)
        for way, calibration in {
            "not calibrated": Calibration(tuning=start, lessons=()),
            "calibrated, learn=false": calibrate(data.definition, others, encode, start, False)[0],
            "calibrated": calibrate(data.definition, others, encode, start, True)[0],
        }.items():
            router = fit(data.definition.changed(calibration=calibration), encode)
            given[way] += [(case, router.decide(request_of(case)).choice) for case in cases]
            own[way] += after_own_choices(router, cases) if data.has_dialogues else []
    for way, decided in given.items():
        scores = scores_of(decided)
        figures = {"in scope": scores.in_scope, "out-of-scope recall": scores.out_of_scope_recall}
        if data.has_dialogues:
            figures = {"all turns": scores.accuracy, "switches": scores.switches}
            figures["own previous choice"] = scores_of(own[way]).accuracy
        shown = (f"{k} {100 * v:.1f}" for k, v in {**figures, "clarify": scores.clarified}.items())
        print(f"{data.name:14} {way:24}", ", ".join(shown), flush=True)


def main(*arguments):
    encode = None if "--no-encoder" in arguments else encoder().encode
    data_sets = [DataSet(folder) for folder in arguments if folder != "--no-encoder"]
    default = default_tuning(encode is not None)
    gates = (fit_gate(data_sets, encode, without_fold=fold) for fold in range(FOLDS))
    starts = [default.model_copy(update={"gate": gate}) for gate in gates]
    for data in data_sets:
        measure(data, starts, encode)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
