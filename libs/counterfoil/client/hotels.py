"""`client.hotels`: hotels' figures, profiles and budgets."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal

from counterfoil.client.http import Fields, Resource, route
from counterfoil_contracts.arr_ingest.budgets import Budget, DeleteBudget, GetBudget
from counterfoil_contracts.arr_ingest.figures import FiguresQuery, FiguresResult
from counterfoil_contracts.arr_ingest.properties import GetProperty, KnownProperty, PutProfile
from counterfoil_contracts.i18n import Language, Text
from counterfoil_contracts.refusals import InvalidRequest

_FIGURES = route("arr", "figures")


class Hotels(Resource):
    def figures(self, query: FiguresQuery) -> FiguresResult:
        return self._http.call(FiguresResult, "GET", _FIGURES, params=_parameters(query))

    def figures_file(
        self,
        query: FiguresQuery,
        format: Literal["json", "csv", "xlsx"],
        *,
        language: Language = "en",
    ) -> bytes:
        params, headers = {**_parameters(query), "format": format}, {"Accept-Language": language}
        return self._content(_FIGURES, params=params, headers=headers)

    def profile(self, property: str) -> KnownProperty:
        return self._send(GetProperty, property=property)

    def put_profile(
        self,
        property: str,
        *,
        currency: str,
        time_zone: str,
        names: Sequence[str] = (),
        relabel: bool = False,
    ) -> KnownProperty:
        return self._send(
            PutProfile,
            property=property,
            currency=currency,
            time_zone=time_zone,
            names=names,
            relabel=relabel,
        )

    def budget(self, property: str, first: date | None = None, last: date | None = None) -> Budget:
        return self._send(GetBudget, property=property, first=first, last=last)

    def put_budget(self, property: str, sheet: Path | bytes, *, year: int | None = None) -> Budget:
        """Takes a workbook or CSV, and replaces the budget of the nights that it covers."""
        body = {"content": sheet} if isinstance(sheet, bytes) else {"file": Path(sheet)}
        path = route("arr", "properties", property, "budget")
        return self._http.call(Budget, "PUT", path, params={"year": year}, **body)

    def delete_budget(
        self, property: str, first: date | None = None, last: date | None = None
    ) -> Budget:
        return self._send(DeleteBudget, property=property, first=first, last=last)

    def budget_template(
        self, property: str, *, year: int | None = None, by: Literal["month", "day"] = "month"
    ) -> bytes:
        path = route("arr", "properties", property, "budget", "template")
        return self._content(path, params={"year": year, "by": by})

    def _content(self, path: str, **request: Any) -> bytes:
        with self._http.stream("GET", path, **request) as response:
            return response.read()


def _parameters(query: FiguresQuery) -> Fields:
    """A URL has one list of values to keep for each dimension, and one to leave out."""
    lists: dict[str, Sequence[str]] = {"property": query.properties} if query.properties else {}
    for each in query.filters:
        name = f"exclude_{each.dimension}" if each.exclude else each.dimension
        if name in lists and not each.exclude:
            raise InvalidRequest(Text.verbatim(f"Give the values of {name} in one list."))
        lists[name] = [*lists.get(name, ()), *each.values]
    same = query.model_dump(include={"by", "basis", "as_of", "compare", "since"})
    return {"metric": query.metrics, "from": query.first, "to": query.last} | same | lists
