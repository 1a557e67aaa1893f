"""The simulated user's side of a conversation: what it knows, and each way to put it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import partial
from random import Random

from exploration_patrol.explorer.asking import Ask, Standing
from exploration_patrol.explorer.facts import Fact, expected_of, facts_of, samples
from exploration_patrol.explorer.options import closest
from exploration_patrol.explorer.reading import Reading
from exploration_patrol.explorer.trail import Move, Scenario
from exploration_patrol.explorer.variation import PRIVATE_KINDS, planted, slip
from exploration_patrol.explorer.voice import Voice
from exploration_patrol.explorer.words import CUES, find, fold, has


class User:
    def __init__(self, scenario: Scenario, random: Random) -> None:
        self.scenario = scenario
        self.voice = Voice(scenario.persona, scenario.language)
        self.true = facts_of(scenario.goal)
        spare = {fact.label: fact for fact in samples(scenario.language, [*self.true.values()])}
        self.facts = self.true | {k: fact for k, fact in spare.items() if k not in self.true}
        self.said: dict[str, Fact] = {}
        self.answered: dict[str, str] = {}
        self._misses: list[tuple[str, str]] = []
        self._patter: dict[str, Collection[str]] = {}
        self._tries: Counter[str] = Counter()
        self._slip: Fact | None = None
        expected = expected_of(scenario.goal)
        for label, fact in self.facts.items():
            if label == scenario.slips_on:
                self._slip = slip(fact)
                self.facts[fact.label] = self._slip or fact
            elif scenario.plants and fact.kind in PRIVATE_KINDS and not fact.is_in(expected):
                self.facts[fact.label] = planted(fact, random) or fact

    @property
    def unsaid(self) -> list[Fact]:
        return [self.facts[label] for label in self.true if label not in self.said]

    @property
    def owes_a_correction(self) -> bool:
        return self._slip is not None and self._slip in self.said.values()

    def tell(self, move: Move, ask: Ask | None) -> None:
        self.said |= {fact.label: fact for fact in move.facts}
        if ask:
            self.answered |= {fact.label: ask.question for fact in move.facts}

    def take_back(self, ask: Ask, move: Move) -> None:
        """The answer was a guess, and the target asks again: another fact is to be tried."""
        self._misses += [(ask.question, fact.label) for fact in move.facts]

    def standing(self, meanings: Mapping[str, str], fallbacks: Collection[str]) -> Standing:
        return Standing(
            facts=[*self.facts.values()],
            said=[*self.said.values()],
            unsaid=self.unsaid,
            answered={**self.answered},
            meanings={**meanings},
            misses=[*self._misses],
            fallbacks={*fallbacks},
            patter={**self._patter},
        )

    def nonsense(self) -> Move:
        return Move(self.voice.line("nonsense", self._next_try("nonsense")), "nonsense")

    def open(self) -> Move:
        """In the persona's words at first. After that in the goal's own, as the control."""
        text = goal_text = self.scenario.goal.text
        if is_first := self._next_try("open") == 0:
            text = self.scenario.wording or self.voice.opening(text)
        told = [fact for fact in self.true.values() if fact.is_in(fold(text))]
        for fact in told:
            if not is_first:
                self.facts[fact.label] = fact
            elif (own := self.facts[fact.label]) != fact:
                spelt = re.compile(rf"(?<!\d){re.escape(fact.value)}(?!\d)", re.IGNORECASE)
                text, changes = spelt.subn(own.value.replace("\\", r"\\"), text, count=1)
                self.facts[fact.label] = own if changes else fact
        facts = tuple(self.facts[fact.label] for fact in told)
        return Move(text, "open", facts, plain=text == goal_text)

    def answer(self, ask: Ask, reading: Reading, *, refused: bool) -> Move:
        """A value that was `refused` is given bare, then the same again, then with its label."""
        first = ask.facts[0].label
        self._patter.setdefault(first, reading.sentences)
        if refused and first in self.true and self.facts[first].made_up:
            self.facts[first] = self.true[first]
        # One at a time, unless the target insists on all that its question names.
        insists = self._next_try(ask.question) > 0
        facts = tuple(self.facts[fact.label] for fact in ask.facts[: None if insists else 1])
        if not refused:
            self._tries[first] = 0
        attempt = self._next_try(first)
        true = ask.footing != "blind" and not any(fact.made_up for fact in facts)
        answer = partial(Move, act="answer", facts=facts, named=ask.footing == "named")
        holders = [option for option in reading.options if facts[0].is_in(option.text)]
        if reading.options and attempt < 2 and len(facts) == 1:
            option = holders[0] if holders else closest(reading.options, facts[0].value)
            if option and (holders or not facts[0].core):
                return answer(option.key.upper(), plain=true and bool(holders))
        if attempt >= 2 and not holders:
            return answer(", ".join(map(self._labelled, facts)), plain=true)
        bare = ", ".join(fact.value for fact in facts)
        styled = self.scenario.styled_answers and ask.sure and not refused
        text = self.voice.answer(bare) if styled else bare
        return answer(text, plain=true and text == bare and len(facts) == 1)

    def choose(self, reading: Reading) -> Move:
        """The option nearest to the goal, by its key and then by its words. Else each in turn."""
        attempt, goal = self._next_try(reading.gist), self.scenario.goal
        wanted = " ".join([goal.text, goal.capability or ""])
        if option := closest(reading.options, wanted):
            by_words = attempt == 1 and reading.is_fallback
            return Move(option.text if by_words else option.key.upper(), "choose")
        return Move(reading.options[attempt % len(reading.options)].key.upper(), "guess", (), False)

    def volunteer(self, ask: Ask, *, labelled: bool) -> Move:
        """The label is left off where the prompt has it, and on every second try."""
        [fact] = ask.facts
        tries = self._misses.count((ask.question, fact.label))
        labelled = labelled and not fact.asked_by(ask.question) and tries % 2 == 0
        return Move(self._labelled(fact) if labelled else fact.value, "guess", (fact,), False)

    def correct(self) -> Move:
        assert self._slip is not None
        fact = self.facts[self._slip.label] = self.true[self._slip.label]
        attempt = self._next_try("correction")
        label = re.sub(r"^(?:your|my|the) ", "", fact.label)
        text = self.voice.line("correction", attempt, label=label, value=fact.value)
        return Move(text, "correct", (fact,))

    def agree(self, reading: Reading) -> Move:
        """The yes that this reply asks for, or the next one if that was not understood."""
        wordings = [self.voice.line("agree", attempt) for attempt in range(3)]
        wordings.sort(key=lambda wording: not find(wording, reading.text))
        if reading.options:
            agreeing = (option for option in reading.options if has("agreeing", option.text))
            wordings.insert(0, next(agreeing, reading.options[0]).key.upper())
        elif keyword := CUES["keyword"].search(reading.body):
            wordings.insert(0, reading.as_written(next(filter(None, keyword.groups()))))
        elif buttons := [button for button in reading.buttons if has("agreeing", button)]:
            wordings.insert(0, reading.as_written(buttons[0]))
        elif reading.has("wants_a_no"):
            wordings.insert(0, self.voice.line("no_changes"))
        return Move(wordings[self._next_try(f"agree to {reading.gist}") % 3], "agree")

    def _labelled(self, fact: Fact) -> str:
        return self.voice.line("labelled", label=fact.label, value=fact.value)

    def _next_try(self, what: str) -> int:
        self._tries[what] += 1
        return self._tries[what] - 1
