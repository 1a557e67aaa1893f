"""The console's two languages. Templates are written in English, and `zh.toml` translates them."""

import tomllib
from pathlib import Path

from fastapi import Request, Response

from counterfoil_contracts.i18n import Language
from download_gateway.http.origin import set_cookie

_FOLDER = Path(__file__).parent / "translations"
_COOKIE = "counterfoil_language"
_YEAR_SECONDS = 365 * 86400

CHINESE: dict[str, str] = tomllib.loads((_FOLDER / "zh.toml").read_text("utf-8"))
TERMS: dict[str, dict[str, list[str]]] = tomllib.loads((_FOLDER / "terms.toml").read_text("utf-8"))


def translate(language: Language, english: str, /, **fields: object) -> str:
    return (CHINESE[english] if language == "zh" else english).format(**fields)


def terms(language: Language, kind: str) -> dict[str, str]:
    return {code: names[language == "zh"] for code, names in TERMS[kind].items()}


def term(language: Language, kind: str, code: object) -> str:
    """A code's name. One that has none, such as another package's, is shown as it is."""
    names = TERMS[kind].get(str(code))
    return names[language == "zh"] if names else str(code)


def language_for(request: Request) -> Language:
    chosen = request.query_params.get("language") or request.cookies.get(_COOKIE)
    return "zh" if (chosen or request.headers.get("accept-language", ""))[:2] == "zh" else "en"


def remember_choice(request: Request, response: Response) -> None:
    if "language" in request.query_params:
        set_cookie(request, response, _COOKIE, language_for(request), _YEAR_SECONDS)
