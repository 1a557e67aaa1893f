"""Templates become responses. Every value is escaped, and no page may hold a script or a style."""

from collections.abc import Mapping
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from counterfoil_contracts.console import HOME
from counterfoil_contracts.i18n import Language
from download_gateway.console import assets, formats, pictures, words
from download_gateway.console.sections import SECTIONS

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@cache
def environment(language: Language) -> Environment:
    env = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    env.filters |= formats.FILTERS
    env.tests["picture"] = pictures.can_draw
    env.globals |= {
        "problems": (),
        "language": language,
        "_": partial(words.translate, language),
        "term": partial(words.term, language),
        "terms": partial(words.terms, language),
        "asset": assets.url_of,
        "url": formats.url,
    }
    env.globals["ui"] = env.get_template("parts.html").module
    return env


def render(
    request: Request, template: str, values: Mapping[str, object], status: int = 200
) -> Response:
    login = getattr(request.state, "login", None)
    actor = login and login.actor()
    sections = [s for s in SECTIONS.values() if actor and s.group and s.admits(actor)]
    language = words.language_for(request)
    page = environment(language).get_template(template)
    html = page.render(
        values,
        request=request,
        actor=actor,
        menu=[(group, list(inside)) for group, inside in groupby(sections, lambda s: s.group)],
        section=request.url.path.removeprefix(f"{HOME}/").partition("/")[0],
        zone=zone_of(request),
        grafana_url=request.app.state.gateway.settings.grafana_url,
    )
    response = HTMLResponse(html, status, _HEADERS)
    words.remember_choice(request, response)
    return response


def redirect(request: Request, path: str, **query: object) -> Response:
    if given := {name: value for name, value in query.items() if value is not None}:
        path += f"?{urlencode(given)}"
    if from_htmx(request):
        return Response(status_code=204, headers={"HX-Redirect": path})
    return RedirectResponse(path, 303)


def from_htmx(request: Request) -> bool:
    return "hx-request" in request.headers


def zone_of(request: Request) -> ZoneInfo:
    login = getattr(request.state, "login", None)
    return ZoneInfo((login and login.time_zone) or request.app.state.gateway.settings.time_zone)
