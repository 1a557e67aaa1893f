"""`client.month_end`: a hotel's month, its workbook and its commission statements."""

from counterfoil.client.http import Resource
from counterfoil_contracts.arr_ingest.figures import Basis
from counterfoil_contracts.arr_ingest.month_end import (
    GetMonthEnd,
    MakeCommissionStatement,
    MakeMonthWorkbook,
    MonthEnd,
    MonthEndFile,
)
from counterfoil_contracts.i18n import Language


class MonthEnds(Resource):
    """A `month` is written as 2026-03. Without a `language`, a file has English and Chinese."""

    def summary(self, property: str, month: str, *, basis: Basis = "arrival") -> MonthEnd:
        return self._send(GetMonthEnd, property=property, month=month, basis=basis)

    def workbook(
        self,
        property: str,
        month: str,
        *,
        basis: Basis = "arrival",
        language: Language | None = None,
    ) -> MonthEndFile:
        return self._send(
            MakeMonthWorkbook, property=property, month=month, basis=basis, language=language
        )

    def statement(
        self, property: str, month: str, channel: str, *, language: Language | None = None
    ) -> MonthEndFile:
        return self._send(
            MakeCommissionStatement,
            property=property,
            month=month,
            channel=channel,
            language=language,
        )
