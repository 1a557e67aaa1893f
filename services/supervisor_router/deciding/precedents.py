"""The SOP's examples and operators' corrections. One that fits a message outranks the cards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from counterfoil_contracts.supervisor_router.decisions import Basis
from supervisor_router.deciding.matcher import Match, Matcher
from supervisor_router.deciding.names import frame_around_name, tokens
from supervisor_router.deciding.situation import Situation
from supervisor_router.deciding.text import plain

# Degrees of `Phrase.likeness`.
_VERBATIM = 1.5
_SAME = 0.9  # decides, whatever the cards say
_RENAMED = 0.8
_CLEAR = 0.6  # enough to leave a conversation, or to overrule what its agents suggest
_LOOSE = 0.5
_AFTER_ITS_HISTORY = 0.35  # a history that fits is half of the evidence
_UNRELATED = 0.4
_WHOLE_FRAME = 3  # tokens


@dataclass(frozen=True)
class Precedent:
    query: str
    target: str
    """An agent, `clarify` or `out_of_scope`."""
    basis: Basis
    history: tuple[str, ...] | None = None
    """None fits any history, and empty only none."""
    previous_agent: str | None = None


class _Text(NamedTuple):
    plain: str
    tokens: list[str]
    match: Match

    @classmethod
    def of(cls, text: str, match: Match) -> Self:
        return cls(plain(text), tokens(text), match)


class Precedents:
    def __init__(self, precedents: Sequence[Precedent], matcher: Matcher) -> None:
        """Of two that fit equally well, the earlier decides."""
        self._matcher = matcher
        self._known = [(p, _Text.of(p.query, matcher.match(p.query))) for p in precedents]

    def find(
        self, situation: Situation, match: Match, previous: str | None, stays: bool
    ) -> Precedent | None:
        """`stays` says that the message would otherwise stay with `previous`."""
        if not self._known:
            return None
        message = _Text.of(situation.query, match)
        best, best_rank = None, 0.0
        for precedent, example in self._known:
            likeness = self._likeness(example, message)
            needed = _AFTER_ITS_HISTORY if precedent.history else _CLEAR if stays else _LOOSE
            if likeness < needed or self._drifts(precedent, example.match, match, likeness):
                continue
            fit = self._history_fit(precedent, situation, previous)
            if fit is not None and (rank := likeness + fit / 4) > best_rank:
                best, best_rank = precedent, rank
        return best

    def _likeness(self, example: _Text, message: _Text) -> float:
        if example.plain == message.plain:
            return _VERBATIM
        likeness = example.match.phrase.likeness(message.match.phrase)
        if frame := frame_around_name(example.tokens, message.tokens, self._matcher.knows):
            return max(likeness, _RENAMED if frame >= _WHOLE_FRAME else _LOOSE)
        return likeness

    def _drifts(
        self, precedent: Precedent, example: Match, message: Match, likeness: float
    ) -> bool:
        """Whether what the message says differently points to another agent.

        The cards' own opinion is no objection, since an example is there to overrule it. How far
        it has moved from the example to the message is: "book the Hilton" is no ride to it.
        """
        moved = zip(self._matcher.agents, (message.scores - example.scores).tolist(), strict=True)
        drift = max((gain for agent, gain in moved if agent != precedent.target), default=0)
        return likeness < _SAME and drift > max(likeness, _LOOSE) - _UNRELATED

    def _history_fit(
        self, precedent: Precedent, situation: Situation, previous: str | None
    ) -> float | None:
        """None if it doesn't fit. The more the example says of the history, the higher."""
        if precedent.history is None:
            return 0
        if bool(precedent.history) != bool(situation.history):
            return None
        if not precedent.history:
            return 0.1
        expected = self._matcher.phrase(precedent.history[-1])
        recent = filter(None, map(situation.last_said, ("user", "assistant")))
        likeness = max((expected.likeness(self._matcher.phrase(t)) for t in recent), default=0)
        if previous and previous == precedent.previous_agent:
            return max(likeness, _LOOSE)
        return likeness if likeness >= _CLEAR else None
