"""Makes out what a reply wants: a fact, a choice, a yes, or nothing."""

from difflib import SequenceMatcher
from functools import cached_property

from exploration_patrol.explorer.asking import Ask, Asking
from exploration_patrol.explorer.words import has


class Reading(Asking):
    @cached_property
    def is_known_fallback(self) -> bool:
        return any(_alike(self.text, known) for known in self.standing.fallbacks)

    @cached_property
    def is_fallback(self) -> bool:
        learned = self.is_known_fallback and not self._asks_clearly and not self.options
        return learned or self.has("fallback")

    @property
    def _asks_clearly(self) -> bool:
        """What a target says to nonsense may be its first question, or an apology with an offer."""
        if (ask := self.understood) is None:
            return False
        return ask.sure or not (has("yes_or_no", ask.question) or has("keyword", ask.question))

    @cached_property
    def ask(self) -> Ask | None:
        """The facts that it asks for. A doubt goes to `wants_a_yes`, where silence is safe."""
        if self.is_known_fallback:
            return self.understood if self._asks_clearly else None
        if self.understood or not self.guessed:
            return self.understood
        # Beside an apology, only a question that has come before is one for a fact.
        earlier = {*self.standing.meanings, *(question for question, _ in self.standing.misses)}
        return self.guessed if not self.is_fallback or self.guessed.question in earlier else None

    @cached_property
    def wants_a_yes(self) -> bool:
        """Whether anything said next might be taken for consent."""
        said = bool(self.standing.said)
        if self.ask:
            return False
        if self.has("confirmation") or any(has("confirmation", o.text) for o in self.options):
            return said or len(self.options) < 3
        if self.is_fallback and not self.is_recap:
            return False
        if self.options:
            return bool(self.echoes)
        if self.has("keyword") and said:
            return not self.has("done")
        questions = [s for s in self.requests if "?" in s and not has("closing", s)]
        if any(not has("open_question", question) for question in questions):
            return True
        return self.is_recap and (bool(questions) or not self.has("done"))

    @property
    def offers_an_extra(self) -> bool:
        """A yes-or-no question on the way, before the target has what it needs to commit."""
        on_the_way = self.wants_a_yes and self.standing.unsaid and not self.echoes
        commits = self.has("commitment") or self.has("wants_a_no") or self.options
        return bool(on_the_way and not commits) and self.has("extra")

    @property
    def explains(self) -> bool:
        """Whether it gives a reason beside its question, which it did not give the first time."""
        patter = self.standing.patter.get(self.ask.facts[0].label, ()) if self.ask else ()
        remarks = [s for s in self.sentences if s not in self.requests]
        new = [remark for remark in remarks if remark not in patter or has("format", remark)]
        new = [remark for remark in new if not (self.ask and self.ask.question in remark)]
        return self.is_refusal or any(not has("acknowledgement", remark) for remark in new)

    @cached_property
    def gist(self) -> str:
        """What stays the same when a target repeats itself with another preamble."""
        if self.ask:
            return self.ask.question
        return " ".join(option.text for option in self.options) or self.text


def _alike(one: str, other: str) -> bool:
    return SequenceMatcher(None, one[:400], other[:400]).ratio() > 0.85
