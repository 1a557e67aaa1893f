"""The labels that workbooks show for codes, in English and Chinese.

They are rendered on import, so a job's child process inherits them and the loaded catalogue.
"""

from counterfoil_contracts.arr_ingest.days import REASON_LABELS
from counterfoil_contracts.arr_ingest.figure_labels import METRICS
from counterfoil_contracts.i18n import LANGUAGES, Text


def bilingual(text: Text, separator: str = " ") -> str:
    return separator.join(text.render(language) for language in LANGUAGES)


def _rendered(texts: dict[str, Text], separator: str = " ") -> dict[str, str]:
    return {code: bilingual(text, separator) for code, text in texts.items()}


TOTAL = bilingual(Text.with_context("workbook", "Total"))
SHEETS = _rendered(
    {
        "summary": Text.with_context("sheet", "Summary"),
        "rooms": Text.with_context("sheet", "Rooms"),
        "left_out": Text.with_context("sheet", "Left out"),
        "provenance": Text.with_context("sheet", "Provenance"),
        "exceptions": Text.with_context("sheet", "Exceptions"),
    }
)
COLUMNS = _rendered(
    {
        "arr": METRICS["arr"],
        "arrival": Text.with_context("column", "Arrival"),
        "channel": Text.with_context("column", "Channel"),
        "companies": Text.with_context("column", "Company or agent"),
        "confirmation_no": Text.with_context("column", "Confirmation"),
        "counted": Text.with_context("column", "Counted"),
        "currency": Text.with_context("column", "Currency"),
        "departure": Text.with_context("column", "Departure"),
        "field": Text.with_context("column", "Field"),
        "guest_name": Text.with_context("column", "Guest"),
        "in_chinese": Text.with_context("column", "In Chinese"),
        "opera_arr": METRICS["opera_arr"],
        "opera_rate": Text.with_context("column", "OPERA's rate"),
        "opera_revenue": METRICS["opera_revenue"],
        "origin": Text.with_context("column", "Origin"),
        "outcome": Text.with_context("column", "Outcome"),
        "price": Text.with_context("column", "Price"),
        "problem": Text.with_context("column", "Problem"),
        "property": Text.with_context("column", "Property"),
        "rate_code": Text.with_context("column", "Rate code"),
        "reason": Text.with_context("column", "Reason"),
        "revenue": METRICS["revenue"],
        "room_nights": Text.with_context("column", "Room nights"),
        "room_no": Text.with_context("column", "Room"),
        "room_type": Text.with_context("column", "Room type"),
        "rooms": Text.with_context("column", "Rooms"),
        "rooms_sold": Text.with_context("column", "Rooms sold"),
        "row_no": Text.with_context("column", "Row"),
        "share": Text.with_context("column", "Share of revenue"),
        "share_amount": Text.with_context("column", "Rate in the file"),
        "stated": Text.with_context("column", "OPERA's total"),
        "status": Text.with_context("column", "Status"),
        "value": Text.with_context("column", "Value"),
    },
    separator="\n",
)
OUTCOMES = _rendered(
    {
        "sold": Text.with_context("row outcome", "Sold"),
        "zeroed": Text.with_context("row outcome", "Zeroed"),
        "sharer": Text.with_context("row outcome", "Sharer"),
        "duplicate": Text.with_context("row outcome", "Duplicate"),
        "excluded": Text.with_context("row outcome", "Excluded"),
    }
)
REASONS = _rendered(REASON_LABELS)
