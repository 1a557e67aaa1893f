"""Routing scores with 0, 1, 3 and 10 examples an agent, by five-fold cross-validation.

The folds hold whole dialogues. For each, the gate is fitted from nothing on the other folds,
and so is the calibration.

Usage: python -m tests.benchmarks.routing_quality DATA/* [--no-encoder]
"""

import sys
from collections import defaultdict
from functools import cache
from itertools import product

from threadpoolctl import threadpool_limits

from supervisor_router.definition import Calibration
from supervisor_router.engine.builder import fit
from supervisor_router.engine.calibration import FOLDS, calibrate, follows
from supervisor_router.engine.scoring import request_of, scores_of
from supervisor_router.engine.tuning import default_tuning
from tests.support.routing import encoder
from tests.support.routing_data import EXAMPLE_COUNTS, DataSet, fit_gate, gate_cases, own_data_sets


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


def calibrations(data, fold, start, encode, *, fitted):
    yield "not calibrated", Calibration(tuning=start, lessons=())
    if fitted:
        for way, learn in {"calibrated, learn=false": False, "calibrated": True}.items():
            yield way, calibrate(data.definition, data.without(fold), encode, start, learn)[0]


def measure(name, data_sets, count, starts, encode):
    given, own = defaultdict(list), defaultdict(list)
    for data, (fold, start) in product(data_sets, enumerate(starts)):
        data, cases = data.with_examples(count), data.within(fold)
        with_all = count == max(EXAMPLE_COUNTS)
        for way, calibration in calibrations(data, fold, start, encode, fitted=with_all):
            router = fit(data.definition.changed(calibration=calibration), encode)
            given[way] += [(case, router.decide(request_of(case)).choice) for case in cases]
            own[way] += after_own_choices(router, cases) if data.has_dialogues else []
    for way, decided in given.items():
        scores = scores_of(decided)
        figures = {
            "in scope": scores.in_scope,
            "out-of-scope recall": scores.out_of_scope_recall,
            "switches": scores.switches,
            "own previous choice": scores_of(own[way]).in_scope,
            "clarify": scores.clarified,
        }
        shown = (f"{k} {100 * v:.1f}" for k, v in figures.items() if v is not None)
        print(f"{name:14} {count:2} examples, {way:24}", ", ".join(shown), flush=True)


def main(*arguments):
    encode = None if "--no-encoder" in arguments else cache(encoder().encode_afresh)
    public = [DataSet.public(folder) for folder in arguments if folder != "--no-encoder"]
    own = own_data_sets()
    default, cases = default_tuning(encode is not None), gate_cases([*public, *own], encode)
    gates = (fit_gate(cases, without_fold=fold) for fold in range(FOLDS))
    starts = [default.model_copy(update={"gate": gate}) for gate in gates]
    groups = {data.name: [data] for data in public}
    groups["model-written"] = [data for data in own if data.definition.agents[0].examples]
    for (name, group), count in product(groups.items(), EXAMPLE_COUNTS):
        measure(name, group, count, starts, encode)
    measure(
        "hurried", [data for data in own if data not in groups["model-written"]], 0, starts, encode
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
