"""A batch as a workbook, with headings in both languages."""

import io
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal

import xlsxwriter

from counterfoil_contracts.orchestrator.expenses import Batch, ClaimSummary, ExpenseReceipt, Line
from skills.expenses.claims.sums import value_in
from skills.expenses.replies import say

Content = tuple[ClaimSummary, Sequence[Line], Sequence[ExpenseReceipt]]
Cell = str | int | float | Decimal | date | None


def workbook(batch: Batch, contents: Sequence[Content]) -> bytes:
    sink = io.BytesIO()
    with xlsxwriter.Workbook(sink, {"in_memory": True}) as book:
        payees = [
            (batch.batch_no, x.owner_name, str(x.owner_id), x.claims, x.currency, x.total, x.due)
            for x in batch.payees
        ]
        _sheet(book, "payees", payees)
        claims = [
            (c.claim_no, c.owner_name, _both(f"status_{c.status}"), c.currency, c.total)
            for c, _, _ in contents
        ]
        _sheet(book, "claims", claims)
        _sheet(book, "lines", (_line(c, line) for c, lines, _ in contents for line in lines))
        _sheet(book, "receipts", (_receipt(c, r) for c, _, receipts in contents for r in receipts))
    return sink.getvalue()


def _line(claim: ClaimSummary, line: Line) -> Sequence[Cell]:
    return (
        *(claim.claim_no, claim.owner_name, line.date, _both(f"category_{line.category}")),
        *(line.merchant, line.reason, line.currency, line.amount, line.rate and float(line.rate)),
        *(claim.currency, value_in(claim.currency, line)),
    )


def _receipt(claim: ClaimSummary, receipt: ExpenseReceipt) -> Sequence[Cell]:
    return (
        *(claim.claim_no, receipt.invoice_no, receipt.date, receipt.merchant, receipt.buyer),
        *(receipt.currency, receipt.total, receipt.tax, receipt.file.file_name),
    )


def _both(key: str) -> str:
    return f"{say(key, 'en')} {say(key, 'zh')}"


def _sheet(book: xlsxwriter.Workbook, name: str, rows: Iterable[Sequence[Cell]]) -> None:
    sheet = book.add_worksheet(_both(f"sheet_{name}"))
    heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
    formats = {
        Decimal: book.add_format({"num_format": "#,##0.00"}),
        date: book.add_format({"num_format": "yyyy-mm-dd"}),
    }
    headings = zip(*(say(f"columns_{name}", x).split("|") for x in ("en", "zh")), strict=True)
    sheet.write_row(0, 0, ["\n".join(pair) for pair in headings], heading)
    for row, cells in enumerate(rows, 1):
        for column, value in enumerate(cells):
            if isinstance(value, str):  # text stays text, whatever it begins with
                sheet.write_string(row, column, value)
            elif value is not None:
                sheet.write(row, column, value, formats.get(type(value)))
    sheet.set_row(0, 32)
    sheet.freeze_panes(1, 0)
    sheet.autofit()
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
