"""Renders the flash as HTML that runs no script, loads nothing, and has no inline style."""

from collections.abc import Sequence
from datetime import date
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from markupsafe import Markup

from counterfoil_contracts.arr_ingest import figure_labels
from counterfoil_contracts.arr_ingest.flash import Flash, FlashPeriod, PeriodName
from counterfoil_contracts.i18n import Language, Text, render_all
from counterfoil_flash import labels
from counterfoil_flash.charts import Chart
from counterfoil_text.calendar import DAY
from counterfoil_text.data_files import data_file

if TYPE_CHECKING:
    from jinja2 import Environment

STYLE = data_file(__package__, "flash.css")

_DATE_PATTERNS = {
    "full": Text.with_context("date pattern", "EEEE d MMMM y"),
    "short": Text.with_context("date pattern", "d\u00a0MMM"),
    "weekday": Text.with_context("date pattern", "EEE d MMM"),
}


def render_summary(flash: Flash, language: Language, page: str) -> Markup:
    """A row for each hotel, which links to its part of the flash at `page`, and a chart or two."""
    return _render("lead.html", flash, language, page=page)


def render_body(flash: Flash, language: Language) -> Markup:
    return _render("body.html", flash, language, page="")


def render_file(flash: Flash, language: Language) -> str:
    return _render("file.html", flash, language, page="", style=Markup(STYLE))


def file_name(flash: Flash, language: Language) -> str:
    only = [flash.hotels[0].property] if len(flash.hotels) == 1 else []
    day = max(hotel.day for hotel in flash.hotels)
    return f"{' '.join([labels.TITLE.render(language), *only, str(day)])}.html"


def _render(template: str, flash: Flash, language: Language, **values: object) -> Markup:
    days = sorted({hotel.day for hotel in flash.hotels})
    found = _environment(language).get_template(template)
    return Markup(found.render(values, flash=flash, days=days))


@cache
def _environment(language: Language) -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=partial(render_all, language=language),
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "_": Text,
        "pgettext": Text.with_context,
        "language": language,
        "labels": labels,
        "figure_labels": figure_labels,
        "Chart": Chart,
        "DAY": DAY,
    }
    environment.filters |= {"date": partial(_date, language), "named": _named}
    return environment


def _date(language: Language, day: date, pattern: str = "short") -> str:
    return _formatted(day, _DATE_PATTERNS[pattern].render(language), language)


@lru_cache(maxsize=1024)
def _formatted(day: date, pattern: str, language: Language) -> str:
    """Cached, because every hotel's charts name the same nights."""
    from babel.dates import format_date

    return format_date(day, pattern, language)


def _named(periods: Sequence[FlashPeriod], name: PeriodName) -> FlashPeriod | None:
    return next((period for period in periods if period.name == name), None)
