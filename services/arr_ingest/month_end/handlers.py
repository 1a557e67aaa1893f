"""Answers for a month's summary, and commits its files in artifact-store."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import NAMESPACE_OID, uuid5

from arr_ingest.month_end import queries, statement, workbook
from arr_ingest.month_end.child_process import Writer, check_and_write
from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest.figure_labels import BASES
from counterfoil_contracts.arr_ingest.month_end import (
    GetMonthEnd,
    MakeCommissionStatement,
    MakeMonthWorkbook,
    MonthEnd,
    MonthEndFile,
    NothingToReport,
    UnknownChannel,
)
from counterfoil_contracts.arr_ingest.origins import version_origin
from counterfoil_contracts.artifact_store import Origin, SaveFile
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.refusals import Refusal, TooLarge
from counterfoil_runtime.children import LimitExceeded, Limits, run_in_child
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.inbox import fingerprint
from counterfoil_runtime.work import Work

feature = Feature()

_LIMITS = Limits(memory_bytes=1024**3, cpu_seconds=60, at_once=2)


@dataclass(frozen=True, kw_only=True)
class _Order:
    """A file to be written and committed."""

    write: Writer
    month: MonthEnd
    bookings_json: str
    language: Language | None
    name_parts: Sequence[Text]
    has_guest_names: bool

    def file_name(self) -> str:
        parts = (part.render(self.language or "en") for part in self.name_parts)
        return f"{self.month.property} {self.month.first:%Y-%m} {' - '.join(parts)}.xlsx"

    def origins(self) -> tuple[Origin, ...]:
        days = (
            version_origin(d.id, d.property, d.day, d.version_no, names=self.has_guest_names)
            for d in self.month.days
        )
        return (*days, *(snapshot.origin for snapshot in self.month.snapshots))


@feature.handles(GetMonthEnd)
async def get_month_end(query: GetMonthEnd, work: Work) -> MonthEnd:
    return await queries.read_month(work, queries.by_channel(query, query.basis))


@feature.handles(MakeMonthWorkbook)
async def make_month_workbook(command: MakeMonthWorkbook, work: Work) -> MonthEndFile:
    work, query = work.without_transaction(), queries.by_channel(command, command.basis)
    month = await queries.read_month(work, query)
    if not (month.channels or month.nights):
        detail = Text(
            "{property} has no figures for {month}.", property=month.property, month=command.month
        )
        raise NothingToReport(detail)
    order = _Order(
        write=workbook.write_workbook,
        month=month,
        bookings_json=await queries.read_bookings(work, query),
        language=command.language,
        name_parts=(workbook.TITLE, BASES[month.basis]),
        has_guest_names=True,
    )
    return await _commit(work, order)


@feature.handles(MakeCommissionStatement)
async def make_commission_statement(command: MakeCommissionStatement, work: Work) -> MonthEndFile:
    work, query = work.without_transaction(), queries.by_channel(command, "departure")
    month = await queries.read_month(work, query, nights=False)
    if not (channel := _spelt(command.channel, [row.channel or "" for row in month.channels])):
        raise await _no_check_outs(work, command)
    own = tuple(row for row in month.channels if row.channel == channel)
    order = _Order(
        write=statement.write_statement,
        month=month.model_copy(update={"channels": own, "totals": own}),
        bookings_json=await queries.read_bookings(work, query, channel),
        language=command.language,
        name_parts=(statement.TITLE, Text.verbatim(channel)),
        has_guest_names=False,
    )
    return await _commit(work, order)


def _spelt(typed: str, channels: Sequence[str]) -> str | None:
    """The channel of that name. Case matters only if two differ in nothing else."""
    alike = {channel for channel in channels if channel.casefold() == typed.casefold()}
    return typed if typed in alike else alike.pop() if len(alike) == 1 else None


async def _no_check_outs(work: Work, command: MakeCommissionStatement) -> Refusal:
    known = await queries.known_channels(work.db, command.property)
    if channel := _spelt(command.channel, known):
        return NothingToReport(
            Text(
                "{property} has no booking of {channel} that checks out in {month}.",
                property=command.property,
                channel=channel,
                month=command.month,
            )
        )
    detail = Text(
        "{property} has no channel {channel}. Its channels: {channels}.",
        property=command.property,
        channel=command.channel,
        channels=known,
    )
    return UnknownChannel(detail, channels=known)


async def _commit(work: Work, order: _Order) -> MonthEndFile:
    write = partial(check_and_write, order.write, order.month, order.bookings_json, order.language)
    with TemporaryDirectory(prefix="counterfoil-month-") as folder:
        try:
            content, warnings = await run_in_child(partial(write, Path(folder)), _LIMITS)
        except LimitExceeded:
            raise TooLarge(Text("This month has too many bookings for one file.")) from None
    async with work.objects.staged(io.BytesIO(content)) as blob:
        save = SaveFile(
            blob=blob,
            file_name=order.file_name(),
            origins=order.origins(),
            readers=(revenue_role(order.month.property),),
            written_at=work.now,
            tool_finished_at=work.now,
        )
        # The id depends on the content, so asking again stores no second copy.
        file = await work.ask(save, id=uuid5(NAMESPACE_OID, fingerprint(save)))
    return MonthEndFile(**dict(file), warnings=warnings, origins=save.origins)
