"""The SOP: the Markdown in which a line of business settles its ambiguous cases."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AwareDatetime, Field

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal, TooLarge

MAX_SOP_BYTES = 48 * 1024


def _within_limit(text: str) -> str:
    if len(text.encode()) > MAX_SOP_BYTES:
        raise ValueError(Text("an SOP has at most {limit:number} bytes", limit=MAX_SOP_BYTES))
    return text


SopText = Annotated[str, AfterValidator(_within_limit)]

WarningCode = Literal[
    "no_sop",
    "missing_section",
    "unknown_agent",
    "contradiction",
    "unread_example",
    "features_only",
    "needs_model",
    "replay_failed",
    "card_unread",
    "calibration_replaced",
    "calibration_unused",
    "threshold_set_by_hand",
    "more_warnings",
]


class SopWarning(Model):
    code: WarningCode
    line: int | None = None
    detail: Text


class SopExample(Model):
    query: str
    history: tuple[str, ...] | None = Field(
        None, description="The earlier messages. Null matches any history; empty, no history."
    )
    agent: str
    scene: str | None = None
    line: int


class Sop(Model):
    lob: str
    global_rules: str
    conflict_resolution: str
    raw_content: str
    file_hash: str = Field(description="The MD5 of the text in UTF-8")
    last_updated: AwareDatetime
    examples: tuple[SopExample, ...]


class InvalidSop(Refusal):
    """The problem document has the `line`."""

    status, code = 422, "invalid_sop"

    @classmethod
    def at(cls, line: int, detail: Text) -> Self:
        return cls(Text("SOP, line {line}: {detail}", line=line, detail=detail), line=line)


def sop_text(content: bytes) -> str:
    """A BOM is kept, so that the text's hash is the file's."""
    if len(content) > MAX_SOP_BYTES:
        raise TooLarge(
            Text(
                "The SOP has {size:number} bytes, and the limit is {limit:number}.",
                size=len(content),
                limit=MAX_SOP_BYTES,
            )
        )
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InvalidSop.at(line, Text("this is not UTF-8 text. Save the file as UTF-8.")) from None
