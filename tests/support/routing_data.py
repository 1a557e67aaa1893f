"""A public routing data set: a folder with `agents.json` and `dev.jsonl`."""

import json
from pathlib import Path

from counterfoil_contracts.supervisor_router.trials import Case
from supervisor_router.definition import Definition
from supervisor_router.engine import gate
from supervisor_router.engine.builder import fit
from supervisor_router.engine.calibration import FOLDS, HeldOutCase, gate_turns
from supervisor_router.engine.scoring import request_of

_NO_WEIGHTS = [0] * len(gate.FEATURES)


class DataSet:
    def __init__(self, folder):
        folder = Path(folder)
        rows = [json.loads(line) for line in (folder / "dev.jsonl").read_text("utf-8").splitlines()]
        self.name = folder.name
        self.definition = Definition(agents=json.loads((folder / "agents.json").read_bytes()))
        self.cases = [Case(**row) for row in rows]
        self.has_dialogues = any(case.history for case in self.cases)
        numbers = {}
        dialogues = (row.get("dialogue", place) for place, row in enumerate(rows))
        self._folds = [numbers.setdefault(name, len(numbers)) % FOLDS for name in dialogues]

    def within(self, fold):
        return [case for case, its in zip(self.cases, self._folds, strict=True) if its == fold]

    def without(self, fold):
        return [case for case, its in zip(self.cases, self._folds, strict=True) if its != fold]


def fit_gate(data_sets, encode, without_fold=None):
    """Fits the gate from zero weights, then again on that first gate's own choices."""
    held_out = []
    for data in (data for data in data_sets if data.has_dialogues):
        matcher, cases = fit(data.definition, encode).matcher, data.without(without_fold)
        held_out += [
            HeldOutCase(case, matcher, matcher.match(request_of(case).query)) for case in cases
        ]
    after_the_right_agent = list(gate_turns(held_out, _NO_WEIGHTS))[::2]
    first = gate.fit(after_the_right_agent, _NO_WEIGHTS, pull=0.02)
    return tuple(gate.fit(list(gate_turns(held_out, first)), _NO_WEIGHTS, pull=0.02))
