"""The report as one page that runs and loads nothing."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING

from counterfoil_contracts.arr_ingest.periods import Period
from counterfoil_contracts.i18n import Language
from counterfoil_text.calendar import Days, month_end
from counterfoil_text.data_files import data_file
from skills.hotel.number_format import figure, percent
from skills.phrases import Phrases
from skills.reports.section import Section

if TYPE_CHECKING:
    from jinja2 import Template

phrase = Phrases("skills.reports")


def _share(value: Decimal, whole: Decimal) -> str:
    return f"{percent(value, whole)}%" if whole > 0 else "–"


def _change(value: Decimal | int | None, before: Decimal | int | None) -> str:
    return f"{percent(value - before, before):+}%" if value is not None and before else "–"


def _length(value: Decimal | None, longest: Decimal | None) -> str:
    """In a chart. A negative amount has none, and its label tells it."""
    return f"{max(value or 0, Decimal(0)) / longest if longest and longest > 0 else 0:.2%}"


@cache
def _template() -> "Template":
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "figure": figure,
        "share_of": _share,
        "change_from": _change,
        "length_beside": _length,
    }
    return environment.from_string(data_file("skills.reports", "report.html"))


def render(
    sections: Sequence[Section], without_data: Sequence[str], today: date, language: Language
) -> str:
    def say(key: str, **fields: object) -> str:
        return phrase(key, language, **fields)

    def named(kind: str, number: int) -> str:
        return say(kind).split()[number]

    def day(of: date, form: str = "date") -> str:
        month, weekday = named("months", of.month - 1), named("weekdays", of.weekday())
        return say(form, year=of.year, month=month, mon=month[:3], day=of.day, weekday=weekday)

    def span(days: Days | Period, form: str = "date") -> str:
        if days.first.day == 1 and days.last == month_end(days.first):
            return day(days.first, "month")
        return " – ".join(day(end, form) for end in dict.fromkeys((days.first, days.last)))

    def listed(stretches: Sequence[Days]) -> str:
        return ", ".join(span(days, "short_date") for days in stretches)

    return _template().render(
        sections=sections,
        without_data=without_data,
        today=today,
        language=language,
        say=say,
        day=day,
        span=span,
        listed=listed,
        style=data_file("skills.reports", "report.css"),
    )
