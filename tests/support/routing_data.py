"""Labelled routing cases, and the fit of the gate's default weights to them.

A public data set is a folder with `agents.json` and `dev.jsonl`. Ours, in routing_dialogues/, are
model-written and model-labelled: a turn there is its agent, the message and the answer.
"""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from counterfoil_contracts.supervisor_router.decisions import Turn
from counterfoil_contracts.supervisor_router.trials import Case
from supervisor_router.definition import Definition
from supervisor_router.engine import gate
from supervisor_router.engine.builder import fit
from supervisor_router.engine.calibration import FOLDS, HeldOutCase, gate_turns
from supervisor_router.engine.scoring import request_of

DIALOGUES = Path(__file__).with_name("routing_dialogues")
EXAMPLE_COUNTS = (0, 1, 3, 10)

_NO_WEIGHTS = [0] * len(gate.FEATURES)
_PULL = 0.5


@dataclass(frozen=True)
class DataSet:
    name: str
    definition: Definition
    cases: list
    folds: list

    @classmethod
    def public(cls, folder):
        folder = Path(folder)
        rows = [json.loads(line) for line in (folder / "dev.jsonl").read_text("utf-8").splitlines()]
        numbers = {}
        dialogues = (row.get("dialogue", place) for place, row in enumerate(rows))
        return cls(
            folder.name,
            Definition(agents=json.loads((folder / "agents.json").read_bytes())),
            [Case(**row) for row in rows],
            [numbers.setdefault(name, len(numbers)) % FOLDS for name in dialogues],
        )

    @classmethod
    def own(cls, name):
        written = yaml.safe_load((DIALOGUES / f"{name}.yaml").read_bytes())
        cases, folds = [], []
        for number, dialogue in enumerate(written["dialogues"]):
            history = []
            for agent, query, *answers in dialogue:
                cases.append(Case(query=query, history=history, agent=agent))
                folds.append(number % FOLDS)
                history.append(Turn(text=query))
                history += [Turn(role="assistant", text=text, agent=agent) for text in answers]
        return cls(name, Definition(agents=written["agents"]), cases, folds)

    @property
    def has_dialogues(self):
        return any(case.history for case in self.cases)

    def within(self, fold):
        return [case for case, its in zip(self.cases, self.folds, strict=True) if its == fold]

    def without(self, fold):
        return [case for case, its in zip(self.cases, self.folds, strict=True) if its != fold]

    def with_examples(self, count):
        """Each agent keeps only its first `count` examples."""
        cards = self.definition.agents
        cards = tuple(card.model_copy(update={"examples": card.examples[:count]}) for card in cards)
        return replace(self, definition=Definition(agents=cards))

    def without_answers(self):
        """As the orchestrator sends a history: each earlier message, with its agent."""

        def messages(case):
            pairs = zip(case.history[::2], case.history[1::2], strict=True)
            return tuple(Turn(text=said.text, agent=answer.agent) for said, answer in pairs)

        cases = [case.model_copy(update={"history": messages(case)}) for case in self.cases]
        return replace(self, cases=cases)


def own_data_sets():
    return [DataSet.own(file.stem) for file in sorted(DIALOGUES.glob("*.yaml"))]


def gate_cases(data_sets, encode):
    """Each dialogue turn with its fold: at each number of examples, with answers and without."""
    found = []
    for data in (data for data in data_sets if data.has_dialogues):
        for definition in dict.fromkeys(data.with_examples(n).definition for n in EXAMPLE_COUNTS):
            matcher = fit(definition, encode).matcher
            matches = [matcher.match(request_of(case).query) for case in data.cases]
            for cases in (data.cases, data.without_answers().cases):
                held_out = (HeldOutCase(c, matcher, m) for c, m in zip(cases, matches, strict=True))
                found += zip(held_out, data.folds, strict=True)
    return found


def fit_gate(cases, without_fold=None):
    """Fits the gate from zero weights, then again on that first gate's own choices."""
    held_out = [case for case, fold in cases if fold != without_fold]
    after_the_right_agent = list(gate_turns(held_out, _NO_WEIGHTS))[::2]
    first = gate.fit(after_the_right_agent, _NO_WEIGHTS, _PULL)
    return tuple(gate.fit(list(gate_turns(held_out, first)), _NO_WEIGHTS, _PULL))
