"""Tracks what the simulated user knows and has said, and words each of its messages."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import partial
from random import Random

from exploration_patrol.explorer.copies import word_count
from exploration_patrol.explorer.facts import GoalFact, expected_of, facts_of, samples
from exploration_patrol.explorer.lexicon import CUES, find, fold, has
from exploration_patrol.explorer.made_up_values import PRIVATE_KINDS, planted, slip
from exploration_patrol.explorer.options import closest
from exploration_patrol.explorer.persona_style import PersonaStyle
from exploration_patrol.explorer.question_matcher import ConversationState, FactRequest
from exploration_patrol.explorer.reply_analysis import ReplyAnalysis
from exploration_patrol.explorer.scenario import Scenario
from exploration_patrol.explorer.transcript import Move

_MAX_REFUSALS = 2


class SimulatedUser:
    def __init__(self, scenario: Scenario, random: Random, used: Collection[str]) -> None:
        self.scenario = scenario
        self.style = PersonaStyle(scenario.persona, scenario.language)
        self.true = facts_of(scenario.goal)
        spare = {fact.label: fact for fact in samples(scenario.language, [*self.true.values()])}
        self.facts = self.true | {k: fact for k, fact in spare.items() if k not in self.true}
        self.said: dict[str, GoalFact] = {}
        self.answered: dict[str, str] = {}
        self._misses: list[tuple[str, str]] = []
        self._preambles: dict[str, Collection[str]] = {}
        self._tries: Counter[str] = Counter()
        self._refusals = 0
        self._slip: GoalFact | None = None
        expected = expected_of(scenario.goal)
        for label, fact in self.facts.items():
            if label == scenario.slips_on:
                self._slip = self.facts[fact.label] = slip(fact) or fact
            elif scenario.plants and fact.kind in PRIVATE_KINDS and not fact.is_in(expected):
                self.facts[fact.label] = planted(fact, random, used) or fact

    @property
    def unsaid(self) -> list[GoalFact]:
        return [self.facts[label] for label in self.true if label not in self.said]

    @property
    def owes_a_correction(self) -> bool:
        return self._slip in self.said.values() and not self._tries["correction"]

    def mark_said(self, move: Move, ask: FactRequest | None) -> None:
        self.said |= {fact.label: fact for fact in move.facts}
        if ask:
            self.answered |= {fact.label: ask.question for fact in move.facts}

    def mark_missed(self, ask: FactRequest, move: Move) -> None:
        """The target rejected a guessed answer, so the next try gives another fact."""
        self._misses += [(ask.question, fact.label) for fact in move.facts]

    def state(self, meanings: Mapping[str, str], fallbacks: Collection[str]) -> ConversationState:
        return ConversationState(
            facts=[*self.facts.values()],
            said=[*self.said.values()],
            unsaid=self.unsaid,
            answered={**self.answered},
            meanings={**meanings},
            misses=[*self._misses],
            fallbacks={*fallbacks},
            preambles={**self._preambles},
        )

    def nonsense(self) -> Move:
        return Move(self.style.line("nonsense", self._next_try("nonsense")), "nonsense")

    def open(self) -> Move:
        """The first opening is in the persona's style. A repeat uses the goal's text unchanged."""
        text = goal_text = self.scenario.goal.text
        if is_first := self._next_try("open") == 0:
            text = self.scenario.wording or self.style.opening(text)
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

    def answer(self, ask: FactRequest, analysis: ReplyAnalysis, *, refused: bool) -> Move:
        """A value that was `refused` is given bare, then the same again, then with its label."""
        first = ask.facts[0].label
        self._preambles.setdefault(first, analysis.sentences)
        if refused and first in self.true and self.facts[first].made_up:
            self.facts[first] = self.true[first]
        # One at a time, unless the target insists on all that its question names.
        insists = self._next_try(ask.question) > 0
        facts = tuple(self.facts[fact.label] for fact in ask.facts[: None if insists else 1])
        if not refused:
            self._tries[first] = 0
        self._refusals += refused
        attempt = self._next_try(first)
        true = ask.basis != "blind" and not any(fact.made_up for fact in facts)
        answer = partial(Move, act="answer", facts=facts, named=ask.basis == "named")
        holders = [option for option in analysis.options if facts[0].is_in(option.text)]
        if analysis.options and attempt < 2 and len(facts) == 1:
            option = holders[0] if holders else closest(analysis.options, facts[0].value)
            if option and (holders or not facts[0].core):
                return answer(option.key.upper(), plain=true and bool(holders))
        if attempt >= 2 and not holders:
            return answer(", ".join(map(self._labelled, facts)), plain=true)
        bare = ", ".join(fact.value for fact in facts)
        may_frame = ask.sure and not refused and len(facts) == 1
        text = self._framed(facts[0]) if may_frame else bare
        plain = true and text == bare and len(facts) == 1
        return answer(text, plain=plain, framed=word_count(text) > word_count(bare))

    def choose(self, analysis: ReplyAnalysis) -> Move:
        """Picks the option nearest to the goal, by key and then by words, or else each in turn."""
        attempt, goal = self._next_try(analysis.gist), self.scenario.goal
        wanted = " ".join([goal.text, goal.capability or ""])
        if option := closest(analysis.options, wanted):
            by_words = attempt == 1 and analysis.is_fallback
            return Move(option.text if by_words else option.key.upper(), "choose")
        return Move(
            analysis.options[attempt % len(analysis.options)].key.upper(), "guess", (), False
        )

    def volunteer(self, ask: FactRequest, *, labelled: bool) -> Move:
        """Gives a fact unasked. Its label is omitted if the prompt has it, and every second try."""
        [fact] = ask.facts
        tries = self._misses.count((ask.question, fact.label))
        labelled = labelled and not fact.asked_by(ask.question) and tries % 2 == 0
        return Move(self._labelled(fact) if labelled else fact.value, "guess", (fact,), False)

    def correct(self) -> Move:
        assert self._slip is not None
        fact = self.facts[self._slip.label] = self.true[self._slip.label]
        attempt = self._next_try("correction")
        label = re.sub(r"^(?:your|my|the) ", "", fact.label)
        text = self.style.line("correction", attempt, label=label, value=fact.value)
        return Move(text, "correct", (fact,))

    def agree(self, analysis: ReplyAnalysis) -> Move:
        """Says yes in the form that the reply asks for. Each retry uses another wording."""
        wordings = [self.style.line("agree", attempt) for attempt in range(3)]
        wordings.sort(key=lambda wording: not find(wording, analysis.text))
        if analysis.options:
            agreeing = (option for option in analysis.options if has("agreeing", option.text))
            wordings.insert(0, next(agreeing, analysis.options[0]).key.upper())
        elif keyword := CUES["keyword"].search(analysis.body):
            wordings.insert(0, analysis.as_written(next(filter(None, keyword.groups()))))
        elif buttons := [button for button in analysis.buttons if has("agreeing", button)]:
            wordings.insert(0, analysis.as_written(buttons[0]))
        elif analysis.has("wants_a_no"):
            wordings.insert(0, self.style.line("no_changes"))
        return Move(wordings[self._next_try(f"agree to {analysis.gist}") % 3], "agree")

    def _framed(self, fact: GoalFact) -> str:
        """The value in the words that the scenario puts around it."""
        if fact.is_free_text:
            return fact.value
        if not self.scenario.in_sentences:
            return self.style.answer(fact.value) if self.scenario.styled_answers else fact.value
        # Each refusal costs a turn. Those left go to the values that are hardest to validate.
        if self._refusals >= _MAX_REFUSALS and fact.kind not in ("name", "place", "text"):
            return fact.value
        line = (
            "own_name" if fact.kind == "name" and has("own_name", fold(fact.label)) else "sentence"
        )
        return self.style.line(line, value=fact.value)

    def _labelled(self, fact: GoalFact) -> str:
        return self.style.line("labelled", label=fact.label, value=fact.value)

    def _next_try(self, what: str) -> int:
        self._tries[what] += 1
        return self._tries[what] - 1
