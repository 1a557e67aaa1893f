"""How templates write values."""

import json
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from counterfoil_contracts.console import HOME
from counterfoil_contracts.orchestrator.runs import Result

_NOTHING = "–"


def url(*segments: object, **query: object) -> str:
    """A page's address. A segment stays one segment, whatever it holds."""
    path = "/".join([HOME, *(quote(str(segment), safe="") for segment in segments)])
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


@pass_context
def _when(context: Context, moment: datetime | None, precision: str = "minutes") -> Markup | str:
    if moment is None:
        return _NOTHING
    local = moment.astimezone(context["zone"]).replace(tzinfo=None).isoformat(" ", precision)
    element = Markup('<time datetime="{}" title="{}">{}</time>')
    return element.format(moment.isoformat(), context["zone"].key, local)


def _money(amount: Decimal | None) -> str:
    if amount is None:
        return _NOTHING
    places = 3 if amount.as_tuple().exponent == -3 else 2  # a dinar has a thousand fils
    return f"{amount:,.{places}f}"


def _duration(milliseconds: int | None) -> str:
    if milliseconds is None:
        return _NOTHING
    return f"{milliseconds} ms" if milliseconds < 1000 else f"{milliseconds / 1000:,.1f} s"


def _percent(part: Decimal | float, whole: Decimal | float) -> str:
    """A bar's length."""
    return f"{max(float(part), 0) / float(whole):.1%}" if whole > 0 else "0%"


def _plain(value: object) -> str:
    """JSON for people to read."""
    if value is None:
        return _NOTHING
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


def _answer(result: Result) -> str:
    """An answer spells out its links for a terminal. A page has buttons for them."""
    text = result.answer
    for file in result.files:
        text = text.replace(file.download_url, file.file_name)
    return text


def _trace_in(grafana_url: object, trace_id: str) -> str:
    query = {"refId": "A", "queryType": "traceql", "query": trace_id}
    panes = {"trace": {"datasource": "tempo", "queries": [query]}}
    explore = urlencode({"schemaVersion": 1, "panes": json.dumps(panes)})
    return f"{str(grafana_url).removesuffix('/')}/explore?{explore}"


FILTERS: dict[str, Callable[..., Any]] = {
    "when": _when,
    "money": _money,
    "number": "{:,}".format,
    "duration": _duration,
    "percent": _percent,
    "plain": _plain,
    "answer": _answer,
    "trace_in": _trace_in,
}
