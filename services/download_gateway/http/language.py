"""The language that a request asks to be answered in."""

import re

from fastapi import Request

from counterfoil_contracts.i18n import LANGUAGES, Language

_RANGE = re.compile(r"\s*([a-z]+|\*)(?:-[a-z0-9-]+)?\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?")


def accepted_language(request: Request) -> Language:
    """The best one by `Accept-Language`: the highest weight, then the first. English if none.

    A region is ignored, so `zh-TW` asks for `zh`. `*` stands for each language that is not named.
    """
    header = ",".join(request.headers.getlist("accept-language")).lower()
    weights: dict[str, float] = {}
    for match in filter(None, map(_RANGE.fullmatch, header.split(","))):
        weights[match[1]] = max(weights.get(match[1], 0), float(match[2] or 1))
    acceptable = [
        (weight, language)
        for name, weight in weights.items()
        for language in LANGUAGES
        if weight and (name == language or (name == "*" and language not in weights))
    ]
    return max(acceptable, key=lambda each: each[0])[1] if acceptable else "en"
