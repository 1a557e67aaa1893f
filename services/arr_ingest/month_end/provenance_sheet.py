"""The month workbook's last sheet: each day's version, and the rules that it is under."""

from datetime import date

from arr_ingest.month_end.layout import Document, Heading, Page
from arr_ingest.processor.long_sheet import Cell
from counterfoil_contracts.arr_ingest.month_end import SourceDay
from counterfoil_contracts.i18n import Text

PROVENANCE = Text.with_context("sheet", "Provenance")
_ARRIVALS = Text.with_context("workbook", "Arrivals")
_NIGHTS = Text.with_context("workbook", "History and Forecast")
_PROVISIONAL = Text.with_context("workbook", "Provisional")
_FINAL = Text.with_context("workbook", "Final")
_HEADINGS = (
    Heading(Text.with_context("column", "Report"), 34),
    Heading(Text.with_context("column", "Date"), 13, figures=True),
    Heading(Text.with_context("column", "Version"), 12, figures=True),
    Heading(Text.with_context("column", "Status"), 24),
    Heading(Text.with_context("column", "Rules"), 48),
    Heading(Text.with_context("column", "Export's SHA-256"), 70),
)


def write_provenance(document: Document) -> None:
    month, say = document.month, document.say

    def of_day(day: SourceDay) -> list[Cell]:
        status = _PROVISIONAL if day.provisional else _FINAL
        rules = say(_rules_of(day))
        return [say(_ARRIVALS), day.day, day.version_no, say(status), rules, day.source_sha256]

    missing = say(Text.with_context("workbook", "Missing"))
    days: dict[date, list[Cell]] = {
        day: [say(_ARRIVALS), day, None, missing, None, None] for day in month.missing_days
    }
    days |= {day.day: of_day(day) for day in month.days}
    snapshots = [[say(_NIGHTS), s.day, s.version_no, None, None, None] for s in month.snapshots]

    page = Page(document, say(PROVENANCE), (heading.width for heading in _HEADINGS))
    page.title(say(PROVENANCE), say(Text("Made on {day}", day=month.today)))
    page.table(_HEADINGS, [*(days[day] for day in sorted(days)), *snapshots])


def _rules_of(day: SourceDay) -> Text:
    name = Text(
        "{property}, version {number}", property=day.rules.property, number=day.rules.version_no
    )
    return name if day.rules_in_force else Text("{rules} (since replaced)", rules=name)
