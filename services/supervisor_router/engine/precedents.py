"""The SOP's examples and operators' corrections. One that fits a message outranks the cards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from counterfoil_contracts.supervisor_router.decisions import Basis
from supervisor_router.engine.matcher import Match, Matcher
from supervisor_router.engine.names import frame_around_name, tokens
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.text import plain

# Thresholds on `TextFeatures.similarity`.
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
    """None matches any history. An empty tuple matches only a message without history."""
    previous_agent: str | None = None


class _Compared(NamedTuple):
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
        self._known = [(p, _Compared.of(p.query, matcher.match(p.query))) for p in precedents]

    def find(
        self, request: RoutingRequest, match: Match, previous: str | None, stays: bool
    ) -> Precedent | None:
        """`stays` says that the message would otherwise stay with `previous`."""
        if not self._known:
            return None
        message = _Compared.of(request.query, match)
        best, best_rank = None, 0.0
        for precedent, example in self._known:
            similarity = self._similarity(example, message)
            needed = _AFTER_ITS_HISTORY if precedent.history else _CLEAR if stays else _LOOSE
            if similarity < needed or self._drifts(precedent, example.match, match, similarity):
                continue
            fit = self._history_fit(precedent, request, previous)
            if fit is not None and (rank := similarity + fit / 4) > best_rank:
                best, best_rank = precedent, rank
        return best

    def _similarity(self, example: _Compared, message: _Compared) -> float:
        if example.plain == message.plain:
            return _VERBATIM
        similarity = example.match.features.similarity(message.match.features)
        if frame := frame_around_name(example.tokens, message.tokens, self._matcher.knows):
            return max(similarity, _RENAMED if frame >= _WHOLE_FRAME else _LOOSE)
        return similarity

    def _drifts(
        self, precedent: Precedent, example: Match, message: Match, similarity: float
    ) -> bool:
        """Whether the message's differences from the example point to another agent.

        An example exists to overrule the cards, so their scores alone don't count against it. The
        change in the scores does: "book the Hilton" is not the example "take me to the Hilton".
        """
        moved = zip(self._matcher.agents, (message.scores - example.scores).tolist(), strict=True)
        drift = max((gain for agent, gain in moved if agent != precedent.target), default=0)
        return similarity < _SAME and drift > max(similarity, _LOOSE) - _UNRELATED

    def _history_fit(
        self, precedent: Precedent, request: RoutingRequest, previous: str | None
    ) -> float | None:
        """None if the history doesn't match. A more specific match scores higher."""
        if precedent.history is None:
            return 0
        if bool(precedent.history) != bool(request.history):
            return None
        if not precedent.history:
            return 0.1
        expected = self._matcher.features(precedent.history[-1])
        recent = filter(None, map(request.last_said, ("user", "assistant")))
        similarity = max(
            (expected.similarity(self._matcher.features(t)) for t in recent), default=0
        )
        if previous and previous == precedent.previous_agent:
            return max(similarity, _LOOSE)
        return similarity if similarity >= _CLEAR else None
