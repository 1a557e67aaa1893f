"""Works out which fact a reply asks for: by its name, by its kind, or by trial."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, filterfalse
from typing import Literal

from exploration_patrol.explorer.facts import HINTED, NAMED, Fact
from exploration_patrol.explorer.reply import Reply
from exploration_patrol.explorer.words import CUES, has, terms

_CLAUSE_END = re.compile(r",(?!\d)| [-–—] |—")
_LISTS = re.compile(r"\band\b|[,、和及与]")
_ALTERNATIVES = re.compile(r"\b(?:or|and)\b|[/|、或]|还是|\n[-*•]|[\]】] ?[\[【]")


@dataclass(frozen=True)
class Ask:
    facts: tuple[Fact, ...]
    """The one to answer comes first."""
    question: str
    footing: Literal["named", "learned", "hinted", "blind"]

    @property
    def sure(self) -> bool:
        return self.footing in ("named", "learned")


@dataclass(frozen=True)
class Standing:
    """Where the conversation stands when a reply comes."""

    facts: Sequence[Fact] = ()
    said: Collection[Fact] = ()
    unsaid: Sequence[Fact] = ()
    """The goal's facts that the target has yet to hear, in the goal's order."""
    answered: Mapping[str, str] = field(default_factory=dict)
    """The labels of the facts that it had asked for, each with its latest question."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """For each question, the label of the fact that the target once took as its answer."""
    misses: Sequence[tuple[str, str]] = ()
    """Questions, and the labels of the facts that it did not take for them."""
    fallbacks: Collection[str] = ()
    patter: Mapping[str, Collection[str]] = field(default_factory=dict)
    """For each label, what else the target said when it first asked for that fact."""


class Asking(Reply):
    def __init__(self, reply: str, standing: Standing) -> None:
        super().__init__(reply)
        self.standing = standing
        self.echoes = [fact for fact in standing.said if fact.is_in(self.body)]
        news = "\n".join(s for s in self.sentences if s not in chain(*standing.patter.values()))
        self.is_recap = sum(fact.is_in(news) for fact in self.echoes) >= 2

    @cached_property
    def understood(self) -> Ask | None:
        """What its words ask for. If they may as well ask for a yes, nothing."""
        asks = [*self._asks(), *filter(None, [self._offered()])]
        unsaid = (ask for ask in asks if ask.sure and ask.facts[0] in self.standing.unsaid)
        first = next(iter(asks), None)
        return first if first and first.facts[0] in self.standing.unsaid else next(unsaid, first)

    @cached_property
    def guessed(self) -> Ask | None:
        """An open question in unknown words is likely to be for a fact that is still unsaid."""
        requests = [sentence for sentence in self.requests if not has("fallback", sentence)]
        starts_over = self.has("greeting") and self.standing.answered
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
        tries = sum(question == missed for missed, _ in self.standing.misses)
        return not (commits or self.is_recap or sentence in echoing) and tries < 2

    def _asks(self) -> Iterator[Ask]:
        """From the last sentence backwards, as far as one that asks for a yes."""
        candidates = self.requests or self.sentences[-1:] * bool(self.options)
        for sentence in reversed(self.sentences):
            questions = dict.fromkeys([asking_part(sentence), sentence])
            is_request = sentence in candidates
            # Words that a fact has answered before ask for a fact, whatever stands beside them.
            asks = filter(None, map(self._match, filter(self._is_familiar, questions)))
            plain = filter(None, map(self._match, questions if is_request else ()))
            if ask := next(chain(asks, (a for a in plain if self._is_plainly(a, sentence))), None):
                yield ask
            elif is_request and has("confirmation", sentence):
                return

    def _is_familiar(self, question: str) -> bool:
        known = question in self.standing.meanings or question in self.standing.answered.values()
        return known and not self.is_recap

    def _learned(self, question: str) -> Ask | None:
        meanings = self.standing.meanings
        label = meanings.get(question)
        if label is None and self.has("again") and not self.is_refusal:
            answered = (each for each in meanings if meanings[each] in self.standing.answered)
            label = next((meanings[each] for each in answered if _are_akin(each, question)), None)
        facts = tuple(fact for fact in self.standing.facts if fact.label == label)
        return Ask(facts, question, "learned") if facts else None

    def untried(self, question: str) -> Ask | None:
        """The likeliest unsaid fact, or else one from the opening, which may have been lost."""
        standing = self.standing
        if not standing.unsaid:
            return None

        def unlikeliness(fact: Fact) -> tuple[int, bool, float]:
            misses = standing.misses.count((question, fact.label))
            return misses, fact in standing.said, -fact.asked_by(question)

        unasked = (fact for fact in standing.said if fact.label not in standing.answered)
        return Ask((min([*standing.unsaid, *unasked], key=unlikeliness),), question, "blind")

    def _match(self, question: str) -> Ask | None:
        standing = self.standing
        scores = {fact.label: self._score(fact, question) for fact in standing.facts}

        def outdone(fact: Fact) -> bool:
            return scores[fact.label] < NAMED and any(
                scores[rival.label] >= NAMED and rival.excludes(fact) for rival in standing.facts
            )

        def is_missed(fact: Fact) -> bool:
            return (question, fact.label) in standing.misses

        def is_open(fact: Fact) -> bool:
            return fact in standing.unsaid or standing.answered.get(fact.label) == question

        def is_a_long_shot(fact: Fact) -> bool:
            """While a fact is unsaid, a mere hint doesn't bring up one that is said or made up."""
            spent = not is_open(fact) or is_missed(fact)
            doubtful = scores[fact.label] < NAMED or (fact.is_sample and is_missed(fact))
            return doubtful and spent and bool({*standing.unsaid} - {fact})

        def rank(fact: Fact) -> tuple[bool, bool, float]:
            return not fact.is_sample, fact.label not in standing.answered, scores[fact.label]

        fitting = [f for f in standing.facts if scores[f.label] >= HINTED and not outdone(f)]
        best = max((f for f in fitting if not is_a_long_shot(f)), key=rank, default=None)
        # What was taken before outweighs a hint, and settles a tie.
        if known := standing.meanings.get(question):
            if best is None or scores[best.label] < NAMED:
                return None if self.options else self._learned(question)
            tied = (f for f in fitting if f.label == known and scores[known] == scores[best.label])
            best = next(tied, best)
        if best is None or (self.options and scores[best.label] <= HINTED):
            return None  # "Reply with a number" asks for a choice
        unnamed = (
            f for f in standing.facts if is_open(f) and f.kind == best.kind and not f.concept
        )
        if best.is_sample and (own := next(filterfalse(is_missed, unnamed), None)):
            return Ask((own,), question, "hinted")
        floor = min(scores[best.label], NAMED)
        also = [
            f for f in fitting if f is not best and not f.is_sample and scores[f.label] >= floor
        ]
        also = [f for f in also if f in standing.unsaid or scores[f.label] >= NAMED]
        wanted = [best, *also] if _LISTS.search(question) else [best]
        return Ask(tuple(wanted), question, "named" if floor >= NAMED else "hinted")

    def _score(self, fact: Fact, question: str) -> float:
        offered = fact in self.standing.unsaid and not fact.made_up and fact.is_in(question)
        return fact.asked_by(question) + (NAMED if offered and fact.kind != "count" else 0)

    def _is_plainly(self, ask: Ask, sentence: str) -> bool:
        """Whether the sentence asks for the fact, and does not just name it in asking for a yes."""
        fact, open_ended = ask.facts[0], is_open_ended(ask.question)
        if fact.label not in self.standing.answered and fact not in self.echoes:
            if has("confirmation", sentence):
                return not self.is_recap and (open_ended or not has("yes_or_no", sentence))
            offers = " or " in sentence and fact.is_in(sentence)
            if open_ended or offers or not (has("yes_or_no", sentence) or self.is_recap):
                return True
            fresh = (ask.question, fact.label) not in self.standing.misses
            if fact not in self.standing.unsaid or not fresh or self.has("confirmation"):
                return False
            named = ask.sure and not self.echoes
            return named or self._may_be_for_a_fact(sentence, ask.question)
        if self.has("confirmation") or any(each.is_in(ask.question) for each in self.echoes):
            return False
        if self.echoes and (self.options or (self.is_recap and not ask.sure)):
            return False
        return open_ended or not (self.echoes or has("yes_or_no", sentence))

    def _offered(self) -> Ask | None:
        """Options, or a sentence of alternatives, ask for a fact that they hold."""
        if self.has("confirmation"):
            return None
        offers = [option.text for option in self.options]
        if not offers and not self.is_recap and not self.has("done"):
            offers = [sentence for sentence in self.sentences if _ALTERNATIVES.search(sentence)]
            offers += self.examples
        for fact in self.standing.facts:
            holders = [offer for offer in offers if fact.is_in(offer)]
            if len(holders) != 1 or fact.kind == "count":
                continue
            if fact in self.standing.unsaid or self._is_familiar(holders[0]):
                return Ask((fact,), holders[0], "named")
        return None


def _are_akin(one: str, other: str) -> bool:
    about = (terms(CUES["open_question"].sub(" ", question)) for question in (one, other))
    return bool(set.intersection(*about))


def is_open_ended(question: str) -> bool:
    return has("open_question", question) or has("request", question)


def asking_part(sentence: str) -> str:
    """The sentence from where it begins to ask: "Got it, 4 people, what time?" is about time."""
    clauses = _CLAUSE_END.split(sentence)
    first = next((at for at, each in enumerate(clauses) if is_open_ended(each)), len(clauses) - 1)
    return ",".join(clauses[first:]).strip()
