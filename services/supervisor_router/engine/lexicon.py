"""TF-IDF cosines between a text and a fixed list of texts, by an inverted index."""

from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]


class Lexicon:
    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        self._size = len(documents)
        frequencies = Counter(gram for document in documents for gram in dict.fromkeys(document))
        self._ids = {gram: number for number, gram in enumerate(frequencies)}
        # The last entry stands for every unknown gram, which makes a text less like all others.
        self._lengths = np.array([*frequencies.values(), 0])
        self._starts = self._lengths.cumsum() - self._lengths
        self._idf = np.log((1 + self._size) / (1 + self._lengths)) + 1

        ids, weights = zip(*map(self._weighed, documents), strict=True)
        order = np.concatenate(ids).argsort(kind="stable")
        self._documents = np.repeat(np.arange(self._size), list(map(len, ids)))[order]
        self._weights = np.concatenate(weights)[order]

    def __contains__(self, gram: str) -> bool:
        return gram in self._ids

    def cosines(self, grams: Sequence[str]) -> Floats:
        ids, weights = self._weighed(grams)
        lengths = self._lengths[ids]
        offsets = np.repeat(self._starts[ids] - (lengths.cumsum() - lengths), lengths)
        postings = offsets + np.arange(len(offsets))
        products = self._weights[postings] * np.repeat(weights, lengths)
        return np.bincount(self._documents[postings], products, self._size).astype(np.float32)

    def _weighed(self, grams: Sequence[str]) -> tuple[NDArray[np.intp], Floats]:
        counts = Counter(grams)
        ids = np.array([*map(self._ids.get, counts, repeat(-1))], dtype=np.intp)
        weights = (1 + np.log(list(counts.values()))) * self._idf[ids]
        return ids, weights / (np.sqrt(weights @ weights) or 1)
