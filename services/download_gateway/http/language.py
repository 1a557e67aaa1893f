"""Negotiates the language of a request, and words JSON replies in it."""

import json
import re

from fastapi import Request, Response
from pydantic_core import to_json

from counterfoil_contracts.i18n import LANGUAGES, Language, render_all
from counterfoil_contracts.i18n.text import MARKER

_RANGE = re.compile(r"\s*([a-z]+|\*)(?:-[a-z0-9-]+)?\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?")


def accepted_language(request: Request) -> Language:
    return requested_language(request) or "en"


def requested_language(request: Request) -> Language | None:
    """The best one by `Accept-Language`: the highest weight, then the first.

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
    return max(acceptable, key=lambda each: each[0])[1] if acceptable else None


def localize(request: Request, response: Response) -> Response:
    """Words each `Text` in a JSON response. A body without one is not parsed."""
    if MARKER.encode() in (body := bytes(response.body)):
        response.body = to_json(render_all(json.loads(body), accepted_language(request)))
        response.headers["Content-Length"] = str(len(response.body))
    response.headers.add_vary_header("Accept-Language")
    return response
