"""Works out which fact a reply asks for: by its name, by its kind, or by trying each in turn."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, filterfalse
from typing import Literal

from exploration_patrol.explorer.facts import HINTED, NAMED, GoalFact
from exploration_patrol.explorer.lexicon import CUES, fold, has, terms
from exploration_patrol.explorer.reply_parser import ParsedReply
from exploration_patrol.explorer.roles import agreement

_CLAUSE_END = re.compile(r",(?!\d)| [-–—] |—")
_LISTS = re.compile(r"(?<=.)\band\b|[,、和及与]")
_ALTERNATIVES = re.compile(r"\b(?:or|and)\b|[/|、或]|还是|\n[-*•]|[\]】] ?[\[【]")


@dataclass(frozen=True)
class FactRequest:
    """The facts that a question asks for."""

    facts: tuple[GoalFact, ...]
    """In the order in which to give them."""
    question: str
    basis: Literal["named", "learned", "hinted", "blind"]
    """The question names the fact, was answered by it before, names its kind, or gives no clue."""

    @property
    def sure(self) -> bool:
        return self.basis in ("named", "learned")


@dataclass(frozen=True)
class ConversationState:
    """What the user has said and learned so far, when a reply arrives."""

    facts: Sequence[GoalFact] = ()
    said: Collection[GoalFact] = ()
    unsaid: Sequence[GoalFact] = ()
    """The goal's facts that the user has not given yet, in the goal's order."""
    answered: Mapping[str, str] = field(default_factory=dict)
    """The labels of the facts that the target asked for, each with its latest question."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """For each question, the label of the fact that the target once took as its answer."""
    misses: Sequence[tuple[str, str]] = ()
    """Questions, and the labels of the facts that the target rejected as their answers."""
    fallbacks: Collection[str] = ()
    preambles: Mapping[str, Collection[str]] = field(default_factory=dict)
    """For each label, what else the target said when it first asked for that fact."""


class QuestionMatcher(ParsedReply):
    def __init__(self, reply: str, state: ConversationState) -> None:
        super().__init__(reply)
        self.state = state
        self.echoes = [fact for fact in state.said if fact.is_in(self.body)]
        news = "\n".join(s for s in self.sentences if s not in chain(*state.preambles.values()))
        self.is_recap = sum(fact.is_in(news) for fact in self.echoes) >= 2

    @cached_property
    def matched(self) -> FactRequest | None:
        """The facts that the reply's words ask for. None if they could equally ask for a yes."""
        asks = [*self._asks(), *filter(None, [self._offered()])]
        unsaid = (ask for ask in asks if ask.sure and ask.facts[0] in self.state.unsaid)
        first = next(iter(asks), None)
        return first if first and first.facts[0] in self.state.unsaid else next(unsaid, first)

    @cached_property
    def guessed(self) -> FactRequest | None:
        """An open question that matches no fact probably asks for one that is still unsaid."""
        requests = [sentence for sentence in self.requests if not has("fallback", sentence)]
        starts_over = self.has("greeting") and self.state.answered
        if not requests or self.options or self.is_recap or starts_over:
            return None
        if any(map(self.has, ("keyword", "invitation", "closing", "hand_off"))):
            return None
        if self.has("confirmation") and (self.echoes or not self.has("value_to_confirm")):
            return None
        question = asking_part(requests[-1])
        open_ended = is_open_ended(question) or self.has("value_to_confirm")
        closed = not open_ended and (self.echoes or has("yes_or_no", question))
        if closed and (self.has("extra") or not self._may_be_for_a_fact(requests[-1], question)):
            return None
        return self._learned(question) or self.untried(question)

    def _may_be_for_a_fact(self, sentence: str, question: str) -> bool:
        """A closed question can want a value, as "Is there a day that suits you?" does."""
        echoing = [s for s in self.sentences if any(fact.is_in(s) for fact in self.echoes)]
        commits = any(has("commitment", each) for each in [sentence, *echoing])
        tries = sum(question == missed for missed, _ in self.state.misses)
        return not (commits or self.is_recap or sentence in echoing) and tries < 2

    def _asks(self) -> Iterator[FactRequest]:
        """The requests from the last sentence backwards, up to a sentence that asks for a yes."""
        candidates = self.requests or self.sentences[-1:] * bool(self.options)
        for sentence in reversed(self.sentences):
            questions = dict.fromkeys([asking_part(sentence), sentence])
            is_request = sentence in candidates
            # A question that a fact has answered before asks for a fact in any context.
            asks = filter(None, map(self._match, filter(self._is_familiar, questions)))
            plain = filter(None, map(self._match, questions if is_request else ()))
            if ask := next(
                chain(asks, (a for a in plain if self._asks_for_value(a, sentence))), None
            ):
                yield ask
            elif is_request and has("confirmation", sentence):
                return

    def _is_familiar(self, question: str) -> bool:
        known = question in self.state.meanings or question in self.state.answered.values()
        return known and not self.is_recap

    def _learned(self, question: str) -> FactRequest | None:
        meanings = self.state.meanings
        label = meanings.get(question)
        if label is None and self.has("again") and not self.is_refusal:
            answered = (each for each in meanings if meanings[each] in self.state.answered)
            label = next(
                (meanings[each] for each in answered if _share_a_topic(each, question)), None
            )
        facts = tuple(fact for fact in self.state.facts if fact.label == label)
        return FactRequest(facts, question, "learned") if facts else None

    def untried(self, question: str) -> FactRequest | None:
        """The likeliest unsaid fact, or else one from the opening, which may have been lost."""
        state = self.state
        if not state.unsaid:
            return None

        def unlikeliness(fact: GoalFact) -> tuple[int, bool, float, int]:
            misses = state.misses.count((question, fact.label))
            return misses, fact in state.said, -fact.asked_by(question), -_side(fact, question)

        unasked = (fact for fact in state.said if fact.label not in state.answered)
        return FactRequest((min([*state.unsaid, *unasked], key=unlikeliness),), question, "blind")

    def _match(self, question: str) -> FactRequest | None:
        state = self.state
        scores = {fact.label: self._score(fact, question) for fact in state.facts}

        def is_outranked(fact: GoalFact) -> bool:
            return scores[fact.label] < NAMED and any(
                scores[rival.label] >= NAMED and rival.excludes(fact) for rival in state.facts
            )

        def is_missed(fact: GoalFact) -> bool:
            return (question, fact.label) in state.misses

        def is_open(fact: GoalFact) -> bool:
            return fact in state.unsaid or state.answered.get(fact.label) == question

        def is_unlikely(fact: GoalFact) -> bool:
            """While another fact is unsaid, a hint is too weak to pick a said or made-up one."""
            spent = not is_open(fact) or is_missed(fact)
            doubtful = scores[fact.label] < NAMED or (fact.is_sample and is_missed(fact))
            return doubtful and spent and bool({*state.unsaid} - {fact})

        def rank(fact: GoalFact) -> tuple[bool, bool, float, int]:
            is_new = fact.label not in state.answered
            return not fact.is_sample, is_new, scores[fact.label], _side(fact, question)

        fitting = [f for f in state.facts if scores[f.label] >= HINTED and not is_outranked(f)]
        best = max((f for f in fitting if not is_unlikely(f)), key=rank, default=None)
        # An answer that the target accepted before outweighs a hint, and breaks a tie.
        if known := state.meanings.get(question):
            if best is None or scores[best.label] < NAMED:
                return None if self.options else self._learned(question)
            tied = (f for f in fitting if f.label == known and scores[known] >= scores[best.label])
            best = next(tied, best)
        if best is None or (self.options and scores[best.label] <= HINTED):
            return None  # "Reply with a number" asks for a choice
        unnamed = (f for f in state.facts if is_open(f) and f.kind == best.kind and not f.concept)
        if best.is_sample and (own := next(filterfalse(is_missed, unnamed), None)):
            return FactRequest((own,), question, "hinted")
        floor = min(scores[best.label], NAMED)
        also = [
            f for f in fitting if f is not best and not f.is_sample and scores[f.label] >= floor
        ]
        also = [f for f in also if f in state.unsaid or scores[f.label] >= NAMED]
        wanted = [best, *also] if _LISTS.search(question) else [best]
        return FactRequest(tuple(wanted), question, "named" if floor >= NAMED else "hinted")

    def _score(self, fact: GoalFact, question: str) -> float:
        offered = fact in self.state.unsaid and not fact.made_up and fact.is_in(question)
        if fact.kind == "count":  # "How many shirts?" is not for the shirts' colour
            return fact.asked_by(question) + HINTED * has("how_many", question)
        return fact.asked_by(question) + NAMED * offered

    def _asks_for_value(self, ask: FactRequest, sentence: str) -> bool:
        """Whether the sentence asks for the fact, and does not just name it in asking for a yes."""
        fact, open_ended = ask.facts[0], is_open_ended(ask.question)
        if fact.label not in self.state.answered and fact not in self.echoes:
            if has("confirmation", sentence):
                return not self.is_recap and (open_ended or not has("yes_or_no", sentence))
            offers = " or " in sentence and fact.is_in(sentence)
            if open_ended or offers or not (has("yes_or_no", sentence) or self.is_recap):
                return True
            fresh = (ask.question, fact.label) not in self.state.misses
            if fact not in self.state.unsaid or not fresh or self.has("confirmation"):
                return False
            named = ask.sure and not self.echoes
            return named or self._may_be_for_a_fact(sentence, ask.question)
        if self.has("confirmation") or any(each.is_in(ask.question) for each in self.echoes):
            return False
        if self.echoes and (self.options or (self.is_recap and not ask.sure)):
            return False
        return open_ended or not (self.echoes or has("yes_or_no", sentence))

    def _offered(self) -> FactRequest | None:
        """A menu or a list of alternatives asks for the fact whose value is among them."""
        if self.has("confirmation"):
            return None
        offers = [option.text for option in self.options]
        if not offers and not self.is_recap and not self.has("done"):
            offers = [sentence for sentence in self.sentences if _ALTERNATIVES.search(sentence)]
            offers += self.examples
        for fact in self.state.facts:
            holders = [offer for offer in offers if fact.is_in(offer)]
            if len(holders) != 1 or fact.kind == "count":
                continue
            if fact in self.state.unsaid or self._is_familiar(holders[0]):
                return FactRequest((fact,), holders[0], "named")
        return None


def _side(fact: GoalFact, question: str) -> int:
    """Breaks a tie between two of a pair: "Where shall we collect you?" is for the pick-up."""
    return agreement(fact.kind, fold(fact.label), question)


def _share_a_topic(one: str, other: str) -> bool:
    about = (terms(CUES["open_question"].sub(" ", question)) for question in (one, other))
    return bool(frozenset.intersection(*about))


def is_open_ended(question: str) -> bool:
    return has("open_question", question) or has("request", question)


def asking_part(sentence: str) -> str:
    """The sentence from where it begins to ask: "Got it, 4 people, what time?" is about time."""
    clauses = _CLAUSE_END.split(sentence)
    first = next((at for at, each in enumerate(clauses) if is_open_ended(each)), len(clauses) - 1)
    return ",".join(clauses[first:]).strip()
