"""The files that the skill makes, and which of them a message asks for."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from counterfoil_contracts.arr_ingest.figure_labels import BASES
from counterfoil_contracts.arr_ingest.figures import Basis
from counterfoil_contracts.i18n import Text
from counterfoil_skills import AgentTurn, Reply
from counterfoil_text.calendar import DAY, Days
from counterfoil_text.data_files import toml_file
from skills.hotel.file_requests import FileRequest
from skills.hotel.scope import read_scope
from skills.hotel.tools import get_hotel_figures
from skills.reports.channel_report import EXPORT_FILE, answer_channel_report
from skills.reports.cues import mentions
from skills.reports.errors import Unclear
from skills.reports.flash import answer_flash, make_morning_flash
from skills.reports.month_end import answer_statements, answer_workbook, is_a_month
from skills.reports.month_tools import make_commission_statement, make_month_workbook

_WORDS: dict[str, str] = toml_file("skills.reports", "words.toml")


@dataclass(frozen=True)
class FileKind:
    word_lists: tuple[str, ...]
    """Of words.toml."""
    needs: tuple[str, ...]
    answer: Callable[[AgentTurn, FileRequest, str], Awaitable[Reply]]
    bases: tuple[Basis, ...] = ()
    """Those that a message may ask for."""
    needs_a_period: bool = True

    @property
    def words(self) -> str:
        return " ".join(_WORDS[name] for name in ("any", *self.word_lists))

    def check_basis(self, named: Sequence[str]) -> None:
        if len(named) > 1 or not set(named) <= set(self.bases):
            offered = Text("It can count: {bases:or}.", bases=[BASES[each] for each in self.bases])
            cause = Text("This file can't count stays that way.")
            raise Unclear(Text.sentences([cause, offered if self.bases else ""]))


async def _answer_flash(turn: AgentTurn, asked: FileRequest, message: str) -> Reply:
    """A date is that of the flash's morning, unless the message speaks of the night."""
    if asked.filters:
        raise Unclear(Text("The morning flash is of whole hotels, and can't be narrowed."))
    dated = read_scope(replace(turn.request, message=message)).dated
    match asked.periods if dated else ():  # the last answer's days don't carry over
        case []:
            morning = asked.today
        case [days] if days.count == 1:
            morning = days.first + DAY * (mentions("night", message) and days.first < asked.today)
        case _:
            raise Unclear(Text("A morning flash is of one day. Which day do you mean?"))
    # Without a day, each hotel has its own today.
    return await answer_flash(
        turn, asked.scope.properties, None if morning == asked.today else morning
    )


FLASH = FileKind(("flash",), (make_morning_flash.name,), _answer_flash, needs_a_period=False)
STATEMENT = FileKind(
    ("month_files", "statement"),
    (make_commission_statement.name,),
    answer_statements,
    ("departure",),
)
WORKBOOK = FileKind(
    ("month_files", "workbook"), (make_month_workbook.name,), answer_workbook, get_args(Basis)
)
CHANNEL_REPORT = FileKind(
    ("channel_report",), (get_hotel_figures.name, EXPORT_FILE), answer_channel_report, ("arrival",)
)
_BY_CUE = {"statement": STATEMENT, "flash": FLASH, "month_end": WORKBOOK}


def named_kind(message: str, periods: Sequence[Days]) -> FileKind | None:
    """None if the message names no particular file, as in "make me a report"."""
    for cue, kind in _BY_CUE.items():
        if mentions(cue, message):
            return kind
    may_be_the_workbook = mentions("spreadsheet", message) or (
        mentions("monthly", message) and not mentions("page", message)
    )
    return WORKBOOK if may_be_the_workbook and all(map(is_a_month, periods)) else None
