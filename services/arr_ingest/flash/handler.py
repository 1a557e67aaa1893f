"""Answers `GetFlash`."""

from collections.abc import Iterable
from functools import partial
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from arr_ingest import access
from arr_ingest.figures.handler import compute_figures
from arr_ingest.flash import notices
from arr_ingest.flash.draft import Draft
from arr_ingest.flash.morning import Morning
from arr_ingest.flash.sources import MorningSources
from arr_ingest.grouping import grouped
from arr_ingest.properties import KNOWN
from arr_ingest.tables import snapshots
from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.arr_ingest.figures import FiguresQuery, FiguresResult, SourceVersion
from counterfoil_contracts.arr_ingest.flash import Flash, FlashNight, GetFlash, HotelFlash
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work

feature = Feature()


@feature.handles(GetFlash)
async def get_flash(query: GetFlash, work: Work) -> Flash:
    versions: dict[tuple[str, int], SourceVersion] = {}

    async def figures(sources: MorningSources, wanted: FiguresQuery) -> FiguresResult:
        result = await compute_figures(work, wanted, sources)
        versions.update(((version.report, version.id), version) for version in result.versions)
        return result

    today = work.now.astimezone(ZoneInfo(query.time_zone)).date()
    drafts = [
        Draft(known, query.day or known.today(work.now) or today)
        for known in await _hotels(work, query.properties)
    ]
    by_day = grouped(drafts, lambda draft: draft.day)
    mornings = [
        Morning(day, hotels, partial(figures, MorningSources(work, day)))
        for day, hotels in by_day.items()
    ]
    for morning in mornings:
        await morning.read()
    await _add_file_warnings(work, drafts, versions.values())
    return Flash(
        hotels=tuple(map(_finished, sorted(drafts, key=lambda draft: not draft.nights))),
        totals=tuple(total for morning in mornings for total in morning.totals()),
        versions=tuple(versions.values()),
    )


async def _hotels(work: Work, properties: tuple[str, ...]) -> list[KnownProperty]:
    wanted = KNOWN.select().where(access.readable(work.actor, KNOWN.c.property))
    if properties:
        wanted = wanted.where(KNOWN.c.property.in_(properties))
    found = await work.db.all(KnownProperty, wanted.order_by(KNOWN.c.property))
    if unknown := set(properties) - {known.property for known in found}:
        raise access.no_property(min(unknown))
    return found


async def _add_file_warnings(
    work: Work, drafts: Iterable[Draft], versions: Iterable[SourceVersion]
) -> None:
    """Those of each hotel's latest file. A figures result has them only for all hotels at once."""
    latest = {(draft.code, draft.latest_file): draft for draft in drafts}
    ids = [v.id for v in versions if v.report != "arrivals" and (v.property, v.day) in latest]
    stored = sa.select(*snapshots.c["property", "as_of", "warnings"]).where(snapshots.c.id.in_(ids))
    for property, as_of, warnings in await work.db.execute(stored):
        latest[property, as_of].file_warnings += map(Notice.model_validate, warnings)


def _finished(draft: Draft) -> HotelFlash:
    return HotelFlash(
        property=draft.code,
        name=(*draft.known.names, draft.code)[0],
        day=draft.day,
        books_as_of=notices.latest_file(draft),
        periods=tuple(draft.periods),
        nights=_charted(draft),
        warnings=tuple(notices.warnings_of(draft)),
        notes=tuple(notices.notes_of(draft)),
    )


def _charted(draft: Draft) -> tuple[FlashNight, ...]:
    """The nights ahead are compared only where their period is."""
    period = draft.period("next_90")
    fields = {"pace": "last_year", "pickup_7": "before_pickup"}
    unfit = {
        field: None
        for name, field in fields.items()
        if not period or name not in period.comparisons
    }
    return tuple(
        night.model_copy(update=unfit) if unfit and day >= draft.day else night
        for day, night in sorted(draft.nights.items())
    )
