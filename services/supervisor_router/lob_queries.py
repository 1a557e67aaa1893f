"""Queries on LOBs, which any account may send."""

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_contracts.supervisor_router.lobs import (
    GetLob,
    GetPromptPart,
    GetSop,
    ListLobs,
    ListLobVersions,
    Lob,
    LobVersion,
    PromptPart,
    ThresholdOrigin,
)
from counterfoil_contracts.supervisor_router.sops import Sop
from counterfoil_contracts.values import Page
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from supervisor_router import prompt, versions
from supervisor_router.activation import receipt
from supervisor_router.definition import Definition
from supervisor_router.engine.builder import tuning_of
from supervisor_router.sop.parser import CONFLICT_RESOLUTION, GLOBAL_RULES, read_sop
from supervisor_router.sources import problems
from supervisor_router.sources.reader import redacted
from supervisor_router.state import RouterState

feature = Feature()


@feature.handles(GetLob)
async def get_lob(query: GetLob, work: Work[RouterState]) -> Lob:
    version = await versions.get(work.db, query.lob, query.version_no)
    definition, source = version.definition, version.definition.sop_source
    found = await problems.of(work.db, version)
    degraded = await work.state.routers.is_degraded(version.id)
    tuning, calibrated = tuning_of(definition, encoder=not degraded)
    return Lob(
        **dict(receipt(version, calibrated=calibrated)),
        agents=definition.agents,
        remote_cards=definition.remote_cards,
        sop_source=source and source.model_copy(update={"url": redacted(source.url)}),
        is_configured=definition.config_hash is not None,
        source_is_configured=definition.source_is_configured,
        validate_format=definition.validate_format,
        calibration_hash=definition.calibration_hash(),
        scope_threshold=definition.scope_threshold,
        threshold_in_force=tuning.scope,
        threshold_origin=_threshold_origin(definition, calibrated),
        problems=tuple(found),
        degraded=degraded or bool(found),
    )


def _threshold_origin(definition: Definition, calibrated: bool) -> ThresholdOrigin:
    if definition.scope_threshold is not None:
        return "by_hand"
    return "calibration" if calibrated else "default"


@feature.handles(GetSop)
async def get_sop(query: GetSop, work: Work[RouterState]) -> Sop:
    version = await versions.get(work.db, query.lob, query.version_no)
    if (text := version.definition.sop) is None or version.sop_hash is None:
        raise NotFound(Text("{lob} has no SOP.", lob=query.lob))
    outline = await work.state.routers.in_thread(read_sop, text, strict=False)
    return Sop(
        lob=version.lob,
        global_rules=outline.sections.get(GLOBAL_RULES, ""),
        conflict_resolution=outline.sections.get(CONFLICT_RESOLUTION, ""),
        raw_content=text,
        file_hash=version.sop_hash,
        last_updated=version.sop_updated_at,
        examples=tuple(outline.examples),
    )


@feature.handles(GetPromptPart)
async def get_prompt_part(query: GetPromptPart, work: Work[RouterState]) -> PromptPart:
    definition = (await versions.get(work.db, query.lob)).definition
    part = prompt.skills if query.part == "skills" else prompt.capability_cards
    return PromptPart(text=part(definition))


@feature.handles(ListLobs)
async def list_lobs(query: ListLobs, work: Work[RouterState]) -> Page[LobVersion]:
    live = versions.LIVE.subquery()
    return await work.db.page(LobVersion, live.select(), live.c.lob, query.paging, ascending=True)


@feature.handles(ListLobVersions)
async def list_lob_versions(query: ListLobVersions, work: Work[RouterState]) -> Page[LobVersion]:
    await versions.live_id(work.db, query.lob)
    own = sa.select(*versions.SUMMARY).filter_by(lob=query.lob)
    return await work.db.page(LobVersion, own, own.selected_columns.version_no, query.paging)
