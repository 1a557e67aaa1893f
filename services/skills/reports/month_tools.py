"""The tools that have arr-ingest make a month-end file."""

from counterfoil_contracts.access import ANY_REVENUE
from counterfoil_contracts.arr_ingest.figures import Basis
from counterfoil_contracts.arr_ingest.month_end import (
    FileLanguage,
    MakeCommissionStatement,
    MakeMonthWorkbook,
    Month,
    MonthEndFile,
)
from counterfoil_contracts.arr_ingest.rule_sets import Property
from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.values import Name
from counterfoil_skills import Arguments, Call, Reply, tool


class WorkbookRequest(Arguments):
    property: Property
    month: Month
    basis: Basis = "arrival"
    language: FileLanguage = None


class StatementRequest(Arguments):
    property: Property
    month: Month
    channel: Name
    language: FileLanguage = None


class SavedMonthFile(Model):
    file: File
    warnings: tuple[Text, ...]

    def wording(self) -> Text:
        link = Text("{name} is ready: {url}", name=self.file.file_name, url=self.file.download_url)
        return Text.lines([link, *self.warnings])


def _reply(saved: SavedMonthFile) -> Reply:
    return Reply(answer=saved.wording())


@tool(level="draft_write", role=ANY_REVENUE, reply=_reply)
async def make_month_workbook(request: WorkbookRequest, call: Call) -> SavedMonthFile:
    """Saves a hotel's month-end workbook. It has a summary, and each channel's bookings."""
    return _in_result(await call.ask(MakeMonthWorkbook(**dict(request))), call)


@tool(level="draft_write", role=ANY_REVENUE, reply=_reply)
async def make_commission_statement(request: StatementRequest, call: Call) -> SavedMonthFile:
    """Saves an agency's commission statement. It has the channel's check-outs of a month."""
    return _in_result(await call.ask(MakeCommissionStatement(**dict(request))), call)


def _in_result(made: MonthEndFile, call: Call) -> SavedMonthFile:
    file = File.model_validate(dict(made))
    call.origins += made.origins
    call.files_made_elsewhere.append(file)
    return SavedMonthFile(file=file, warnings=[warning.detail for warning in made.warnings])
