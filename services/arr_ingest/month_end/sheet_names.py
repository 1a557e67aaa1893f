"""Turns channels' names, which users type, into names that Excel accepts for sheets."""

import re
from collections.abc import Iterable
from itertools import count

_MAX_LENGTH = 31  # in UTF-16 code units
_FORBIDDEN = re.compile(r"[\[\]:*?/\\\x00-\x1f\x7f\ufffe\uffff]+")
_RESERVED_BY_EXCEL = "History"


def sheet_names(names: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """For each name, a sheet's name that differs from the others in more than case."""
    used = {name.casefold() for name in (*taken, _RESERVED_BY_EXCEL)}
    chosen = {}
    for name in names:
        candidates = (_fitted(name, f" ({number})" if number > 1 else "") for number in count(1))
        chosen[name] = next(each for each in candidates if each.casefold() not in used)
        used.add(chosen[name].casefold())
    return chosen


def _fitted(name: str, suffix: str) -> str:
    units = _FORBIDDEN.sub(" ", name).strip("' ").encode("utf-16-le")
    stem = units[: 2 * (_MAX_LENGTH - len(suffix))].decode("utf-16-le", errors="ignore")
    return (stem.rstrip("' ") or "_") + suffix
