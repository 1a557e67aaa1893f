"""Which currency a sign or a word stands for."""

import re

from skills.expenses.narration.slots import Slot
from skills.expenses.narration.words import WORDS, either

_NAMES: dict[str, str] = WORDS["currencies"] | WORDS["shared_currencies"] | WORDS["open_currencies"]
CURRENCY = either(" ".join(_NAMES.values()))


def sign_in(text: str) -> str | None:
    """One that stands by itself, as in "it was in euros"."""
    match = re.search(rf"(?![元圆块米刀欧镑]){CURRENCY}", text)
    return match[0] if match else None


def currency_of(sign: str, text: str, home: str) -> Slot[str]:
    """`text` may name a country that has its own use for the sign."""
    key = next(codes for codes, names in _NAMES.items() if re.fullmatch(either(names), sign))
    codes = key.split()
    usual = home if home in codes else codes[0]
    places: dict[str, str] = WORDS["places"]
    local = [c for c in codes if c in places and re.search(f"(?:在|in ){either(places[c])}", text)]
    open = key in WORDS["open_currencies"] and home not in codes
    options = tuple(codes if open else dict.fromkeys([usual, *local]))
    return Slot(usual, sign) if len(options) == 1 else Slot(None, sign, "several", options)
