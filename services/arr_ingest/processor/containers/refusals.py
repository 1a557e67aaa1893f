"""Refusals of a file as a whole."""

from collections.abc import Sequence

from arr_ingest.processor.containers.layout import Layout
from arr_ingest.processor.errors import FailureStage, Unprocessable
from counterfoil_contracts.i18n import Text

FEWER_DAYS = Text("Export fewer days at once.")
EXPORT_AGAIN = Text(
    "Export the report from OPERA as XML or tab-separated text, and send that file unchanged."
)
EXPORT_AS_XML = Text("Export the report from OPERA as XML, and send that file unchanged.")
SEND_AGAIN = Text("Send the whole file again.")


def refusal(code: str, cause: Text, remedy: Text = EXPORT_AGAIN) -> Unprocessable:
    return Unprocessable(FailureStage.INPUT, code, Text.sentences([cause, remedy]))


def wrong_report(cause: Text, layouts: Sequence[Layout]) -> Unprocessable:
    titles = [f'"{layout.title}" ({layout.root})' for layout in layouts]
    return refusal("wrong_report", cause, Text("Send {reports:or} instead.", reports=titles))


def saved_again() -> Unprocessable:
    cause = Text(
        "The text has quotes, padded lines or another separator than a tab or a comma. "
        "A spreadsheet such as Excel saves it so, and also changes dates and numbers."
    )
    return refusal("broken_text", cause)
