"""Renders the report as one HTML page, which runs no script and loads nothing."""

from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, partial
from typing import TYPE_CHECKING

from counterfoil_contracts.arr_ingest.figure_labels import ESTIMATE_NOTE, METRICS
from counterfoil_contracts.arr_ingest.periods import Period
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.i18n.formatting import format_number
from counterfoil_text.calendar import Days, month_end
from counterfoil_text.data_files import data_file
from skills.hotel.arithmetic import percent
from skills.reports.sections import ReportSection

if TYPE_CHECKING:
    from jinja2 import Template

# Unicode date patterns, which are translated like any other message.
_DATE_PATTERNS = {
    "long": Text.with_context("date pattern", "d MMMM y"),
    "short": Text.with_context("date pattern", "d\u00a0MMM"),
    "weekday": Text.with_context("date pattern", "EEE d MMM"),
    "month": Text.with_context("date pattern", "MMMM y"),
}


def render_page(
    sections: Sequence[ReportSection], without_data: Sequence[str], today: date, language: Language
) -> str:
    return _template(language).render(sections=sections, without_data=without_data, today=today)


@cache
def _template(language: Language) -> "Template":
    from jinja2 import Environment, StrictUndefined

    def translated(make: Callable[..., Text]) -> Callable[..., str]:
        return lambda *ids, **params: make(*ids, **params).render(language)

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals |= {
        "_": translated(Text),
        "pgettext": translated(Text.with_context),
        "language": language,
        "labels": {metric: label.render(language) for metric, label in METRICS.items()},
        "estimate_note": ESTIMATE_NOTE.render(language),
        "style": data_file("skills.reports", "report.css"),
    }
    environment.filters |= {
        "number": partial(_number, language),
        "date": partial(_date, language),
        "date_range": partial(_date_range, language),
        "share_of": _share_of,
        "change_from": _change_from,
        "bar_length": _bar_length,
    }
    return environment.from_string(data_file("skills.reports", "report.html"))


def _number(language: Language, value: Decimal | int | None) -> str:
    return "–" if value is None else format_number(value, language)


def _date(language: Language, day: date, pattern: str = "long") -> str:
    from babel.dates import format_date

    return format_date(day, _DATE_PATTERNS[pattern].render(language), language)


def _date_range(language: Language, days: Days | Period, pattern: str = "long") -> str:
    if days.first.day == 1 and days.last == month_end(days.first):
        return _date(language, days.first, "month")
    ends = dict.fromkeys((days.first, days.last))
    return " – ".join(_date(language, end, pattern) for end in ends)


def _share_of(value: Decimal, whole: Decimal) -> str:
    return f"{percent(value, whole)}%" if whole > 0 else "–"


def _change_from(value: Decimal | int | None, before: Decimal | int | None) -> str:
    return f"{percent(value - before, before):+}%" if value is not None and before else "–"


def _bar_length(value: Decimal | None, longest: Decimal | None) -> str:
    """As a percentage of the longest bar. A negative amount has no bar, only its label."""
    return f"{max(value or 0, Decimal(0)) / longest if longest and longest > 0 else 0:.2%}"
