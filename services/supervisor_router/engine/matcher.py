"""Scores a message for each agent, by kernel ridge regression on the agents' examples.

The kernel mixes meaning (the encoder) with wording (TF-IDF). Unlike a softmax, the scores all
fall for a message that resembles nothing, and the fit is one linear solve.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from importlib.resources import files
from threading import Lock
from typing import Literal, NamedTuple

import numpy as np

from supervisor_router.engine.lexicon import Floats, Lexicon
from supervisor_router.engine.ridge import blocks, ridge
from supervisor_router.engine.text import dice, grams, masked

Encode = Callable[[str], Floats]

ENOUGH_EXAMPLES = 5
"""An agent with fewer leans on its description."""

_LAYER_SHARES = (0.55, 0.25)
_WORDING_SHARE = 0.2
_SHARPNESS = 2
_NOISE = {"card": 0.05, "clause": 0.05, "request": 0.05, "case": 0.2, "follow_up": 1}
_WORDING_NOISE = 0.25
_SIZE_PENALTY = 0.03
_SCARCE_SIZE_PENALTY, _USUAL_SIZE = 0.1, math.log(2.2)
_NEAREST_SHARE = 0.5
_LARGE = 1000
_ONE_LARGE_FIT = Lock()  # for its memory, which grows with the square of the examples


class Example(NamedTuple):
    text: str
    agent: str | None
    kind: Literal["card", "clause", "request", "case", "follow_up"]
    """A `clause` is part of a description, and a `request` is a clause worded as users ask."""


def scarcity(agents: Iterable[str], examples: Iterable[Example]) -> dict[str, float]:
    """By agent: 1 if it has only a description, falling to 0 at `ENOUGH_EXAMPLES`."""
    counts = Counter(example.agent for example in examples if example.kind in ("card", "case"))
    return {agent: max(0, 1 - counts[agent] / ENOUGH_EXAMPLES) for agent in agents}


# Generic replies, such as "yes, please". As examples for no agent, they lower such words' scores.
_FOLLOW_UPS = tuple(
    Example(line, None, "follow_up")
    for line in (files(__package__) / "follow_ups.txt").read_text("utf-8").splitlines()
)


@dataclass(frozen=True)
class TextFeatures:
    """A text's n-grams and its encoder vectors."""

    grams: frozenset[str]
    vectors: Floats | None

    def similarity(self, other: "TextFeatures") -> float:
        """1 for the same text, and about 0.5 for texts that are loosely alike."""
        wording = self.wording(other)
        if self.vectors is None or other.vectors is None:
            return 0.2 + 0.8 * wording
        return 0.6 * float(np.vdot(self.vectors, other.vectors)) / len(self.vectors) + 0.4 * wording

    def wording(self, other: "TextFeatures") -> float:
        return dice(self.grams, other.grams)

    def meaning(self, other: "TextFeatures") -> float:
        """The cosine of the encoder's own vectors. Without the encoder, wording stands in."""
        if self.vectors is None or other.vectors is None:
            return self.wording(other)
        return float(self.vectors[0] @ other.vectors[0])

    def paraphrase(self, other: "TextFeatures") -> float:
        """The meaning in common beyond shared words, which raise the cosines by themselves."""
        if self.vectors is None or other.vectors is None:
            return 0
        outer, inner = (self.vectors * other.vectors).sum(axis=1).tolist()
        return float(0.7 * (outer - self.wording(other)) + 0.3 * inner)


@dataclass(frozen=True)
class Match:
    features: TextFeatures
    scores: Floats
    """By agent: near 1 for one of its examples, and near 0 for an unrelated message."""
    wording_scores: Floats
    nearest: Floats
    """By agent, the mean cosine to its two nearest examples."""
    scarcity: Floats
    """By agent, how far it depends on its description."""
    closeness: Floats
    """By example."""
    follow_up: float
    """The cosine to the nearest of the generic replies."""

    def ties(self, best: int, other: int, tie: float) -> bool:
        """Descriptions' scores lie closer together, so they must differ by half as much."""
        share = tie + (1 - tie) * self.scarcity[best] / 2
        return bool(self.scores[other] >= share * self.scores[best])


class Matcher:
    def __init__(
        self, agents: tuple[str, ...], examples: tuple[Example, ...], encode: Encode | None
    ) -> None:
        self.agents = agents
        self.examples = (*examples, *_FOLLOW_UPS)
        self.encode = encode
        places = {agent: place for place, agent in enumerate(agents)}
        self.owners = np.array([places.get(e.agent or "", -1) for e in self.examples])
        targets = self.owners[:, None] == np.arange(len(agents))
        self._scarcity = np.array([*scarcity(agents, examples).values()])
        self._by_agent = self.owners.argsort(kind="stable")[(self.owners < 0).sum() :]
        self._counts = targets.sum(axis=0)
        noise = np.array([_NOISE[example.kind] for example in self.examples])

        if encode:
            vectors = np.array([encode(masked(example.text)) for example in self.examples])
            self._centre = vectors.mean(axis=0)
            self._layers = _unit(vectors - self._centre).swapaxes(0, 1).copy()
        documents = [grams(example.text) for example in self.examples]
        self._lexicon = Lexicon(documents)
        size = len(documents)
        with _ONE_LARGE_FIT if size > _LARGE else nullcontext():
            kernel = np.fromiter(map(self._lexicon.cosines, documents), (np.float32, size), size)
            self._weights = self._wording_weights = ridge(kernel, noise + _WORDING_NOISE, targets)
            self._baseline = np.zeros(len(agents))
            if encode:
                for rows in blocks(size):
                    cosines = (layer[rows] @ layer.T for layer in self._layers)
                    kernel[rows] = _mixed(cosines, kernel[rows])
                self._weights = ridge(kernel, noise, targets)
                unrelated = np.zeros(size)
                self._baseline = _mixed((unrelated, unrelated), unrelated) @ self._weights

    def knows(self, word: str) -> bool:
        return word in self._lexicon

    def features(self, text: str) -> TextFeatures:
        return TextFeatures(frozenset(grams(text)), self._vectors(text))

    def match(self, text: str) -> Match:
        found, vectors = grams(text), self._vectors(text)
        kernel = closeness = phrasing = wording = self._lexicon.cosines(found)
        if vectors is not None:
            cosines = [layer @ vector for layer, vector in zip(self._layers, vectors, strict=True)]
            kernel, (closeness, phrasing) = _mixed(cosines, wording), cosines
        nearest = self._nearest(closeness)
        # A description scores less than examples would, so its plain cosine makes up for them.
        lift = _NEAREST_SHARE * self._scarcity * nearest.clip(min=0)
        return Match(
            TextFeatures(frozenset(found), vectors),
            scores=kernel @ self._weights + lift,
            wording_scores=wording @ self._wording_weights,
            nearest=nearest,
            scarcity=self._scarcity,
            closeness=closeness,
            follow_up=float(phrasing[-len(_FOLLOW_UPS) :].max()),
        )

    def confidence(self, match: Match, agent: int) -> float:
        """A score for whether the message is in this agent's scope at all."""
        # With more examples, an unrelated message is more likely to resemble one by chance.
        # A short clause is resembled the most easily.
        size = math.log(len(self.examples) / len(_FOLLOW_UPS))
        size_penalty = _SIZE_PENALTY * size
        size_penalty += _SCARCE_SIZE_PENALTY * float(self._scarcity[agent]) * (size - _USUAL_SIZE)
        # With fewer agents, each has a higher baseline score for an unrelated message.
        score = float(match.scores[agent] - self._baseline[agent] / 2)
        return score + float(match.nearest[agent]) / 2 - size_penalty

    def drift(self, example: Match, message: Match, target: str) -> float:
        """How far the message's differences from the example point to another agent.

        An example exists to overrule the cards, so their scores alone don't count against it. The
        change in the scores does: "book the Hilton" is not the example "take me to the Hilton".
        """
        moved = zip(self.agents, (message.scores - example.scores).tolist(), strict=True)
        return max((gain for agent, gain in moved if agent != target), default=0)

    def nearest_rival(self, match: Match, agent: str) -> float:
        """The cosine to the nearest example of another agent, or the nearest generic reply."""
        place = self.agents.index(agent) if agent in self.agents else len(self.agents)
        return float(match.closeness[self.owners != place].max())

    def nearest_card_example(self, match: Match, agent: int) -> str | None:
        """Calibration cases are left out, because they are other users' messages."""
        own = np.flatnonzero(self.owners == agent).tolist()
        own = [i for i in own if self.examples[i].kind in ("card", "clause")]
        nearest = max(own, key=match.closeness.__getitem__, default=None)
        return None if nearest is None else self.examples[nearest].text

    def _nearest(self, closeness: Floats) -> Floats:
        cosines, starts = closeness[self._by_agent], self._counts.cumsum() - self._counts
        if not len(cosines):
            return cosines
        first = np.maximum.reduceat(cosines, starts)
        is_first = cosines == first.repeat(self._counts)
        second = np.maximum.reduceat(np.where(is_first, -1, cosines), starts)
        nearest: Floats = np.where(second > -1, (first + second) / 2, first)
        return nearest

    def _vectors(self, text: str) -> Floats | None:
        return _unit(self.encode(masked(text)) - self._centre) if self.encode else None


def _mixed(cosines_by_layer: Iterable[Floats], wording: Floats) -> Floats:
    kernel = _WORDING_SHARE * wording
    for share, cosines in zip(_LAYER_SHARES, cosines_by_layer, strict=True):
        kernel += share * np.exp(_SHARPNESS * (cosines - 1))
    return kernel


def _unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths
