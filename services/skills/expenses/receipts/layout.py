"""Arranges positioned pieces of text into the rows that a person sees."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple


class Piece(NamedTuple):
    text: str
    left: float
    middle: float
    """Measured from the top of the page."""
    height: float
    right: float = float("-inf")
    """If this is known, pieces that touch are joined into one word."""


def rows(pieces: Iterable[Piece]) -> list[str]:
    """A label and its figure are often far apart, and come from a reader in any order."""
    found: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        first = found[-1][0] if found else None
        if first and piece.middle - first.middle < 0.3 * (piece.height + first.height):
            found[-1].append(piece)
        else:
            found.append([piece])
    return [_joined(sorted(row, key=lambda piece: piece.left)) for row in found]


def _joined(row: list[Piece]) -> str:
    gaps = ("" if b.left - a.right < 0.25 * b.height else " " for a, b in pairwise(row))
    return row[0].text + "".join(gap + piece.text for gap, piece in zip(gaps, row[1:], strict=True))
