"""The SOP's examples and operators' corrections. One that fits a message outranks the cards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from counterfoil_contracts.supervisor_router.decisions import Basis
from supervisor_router.engine.matcher import Match, Matcher
from supervisor_router.engine.names import frame_around_name, tokens
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.ruling import Force, Ruling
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
_SAME_MEANING = 0.68  # below it, shared words alone don't overrule the cards
# Thresholds on `TextFeatures.paraphrase`.
_PARAPHRASE, _MAYBE_PARAPHRASE = 0.37, 0.32
_DRIFT_SHARE = 0.7
_TO_LEAVE = 0.1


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

    def rulings(
        self, request: RoutingRequest, match: Match, previous: str | None, stays: bool
    ) -> Iterator[Ruling]:
        """`stays` says that the message would otherwise stay with `previous`."""
        if not self._known:
            return
        message = _Compared.of(request.query, match)
        for precedent, example in self._known:
            ruling = self._resembles(precedent, example, message, stays)
            if ruling and (fit := self._history_fit(precedent, request, previous)) is not None:
                yield ruling._replace(strength=ruling.strength + fit / 4)

    def _resembles(
        self, precedent: Precedent, example: _Compared, message: _Compared, stays: bool
    ) -> Ruling | None:
        target, basis = precedent.target, precedent.basis
        similarity = self._similarity(example, message)
        if similarity >= _SAME:
            return Ruling(target, basis, Force.DECIDES, similarity)
        ours, theirs = example.match.features, message.match.features
        paraphrase = ours.paraphrase(theirs) - stays * _TO_LEAVE
        needed = _AFTER_ITS_HISTORY if precedent.history else _CLEAR if stays else _LOOSE
        if similarity < needed and paraphrase < _MAYBE_PARAPHRASE:
            return None
        drift = self._matcher.drift(example.match, message.match, target)
        if similarity >= needed and drift <= max(similarity, _LOOSE) - _UNRELATED:
            only_words = self._matcher.encode and ours.meaning(theirs) < _SAME_MEANING
            doubtful = only_words and similarity < _RENAMED and not precedent.history
            return Ruling(target, basis, Force.SUGGESTS if doubtful else Force.DECIDES, similarity)
        if (paraphrase := paraphrase - _DRIFT_SHARE * max(drift, 0)) >= _MAYBE_PARAPHRASE:
            force = Force.DECIDES if paraphrase >= _PARAPHRASE else Force.HINTS
            return Ruling(target, basis, force, paraphrase)
        return None

    def _similarity(self, example: _Compared, message: _Compared) -> float:
        if example.plain == message.plain:
            return _VERBATIM
        similarity = example.match.features.similarity(message.match.features)
        if frame := frame_around_name(example.tokens, message.tokens, self._matcher.knows):
            return max(similarity, _RENAMED if frame >= _WHOLE_FRAME else _LOOSE)
        return similarity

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
