"""Turns a rule's sample values into a pattern for every value of their kind."""

import re
from collections.abc import Sequence

from counterfoil_text.data_files import toml_file

_KINDS = toml_file(__package__, "value_kinds.toml").values()
_CODE = re.compile(r"(?P<prefix>\d?[A-Za-z][A-Za-z-]*|)(?P<rest>\d[\w-]*)", re.ASCII)
_SHORT_PREFIX = 2


def value_pattern(subject: str, samples: Sequence[str]) -> re.Pattern[str] | None:
    """Words match as they are, and codes by their shape. None if the rule names no value."""
    named = [kind["shape"] for kind in _KINDS if re.search(kind["named"], subject, re.IGNORECASE)]
    unknown = [
        s for s in samples if not any(re.fullmatch(shape, s, re.IGNORECASE) for shape in named)
    ]
    codes = [code for sample in unknown if (code := _CODE.fullmatch(sample))]
    words = [re.escape(sample) for sample in unknown if not _CODE.fullmatch(sample)]
    shapes = [*named, *(_shape(code, codes) for code in codes), *(f"{word}s?" for word in words)]
    if not shapes:
        return None
    starts, ends = r"(?:(?<![\w-])|(?!\w))", r"(?:(?!-?\w)|(?<!\w))"
    return re.compile(f"{starts}(?:{'|'.join(shapes)}){ends}", re.IGNORECASE | re.ASCII)


def without_kinds(subject: str) -> str:
    """The subject without the names of kinds of value, such as "flight number"."""
    names = "|".join(kind["named"] for kind in _KINDS)
    return re.sub(f"(?:{names})(?:e?s)?", ",", subject, flags=re.IGNORECASE)


def _shape(code: re.Match[str], codes: Sequence[re.Match[str]]) -> str:
    """A short prefix such as CA may vary, unless all of several samples have it."""
    prefix, rest = code["prefix"], code["rest"]
    is_shared = len(codes) > 1 and all(other["prefix"] == prefix for other in codes)
    if is_shared or len(prefix) > _SHORT_PREFIX or not prefix.isalpha():
        start = prefix.replace("-", "[- ]?")
    else:
        start = f"[a-z]{{{len(prefix)}}}"

    def run(found: re.Match[str]) -> str:
        kind, length = r"\d" if found[0].isdigit() else "[a-z]", len(found[0])
        slack = 1 if prefix and length > 1 else 0
        return f"{kind}{{{length - slack},{length + slack}}}"

    return start + re.sub(r"\d+|[A-Za-z]+", run, rest)
