"""The form that creates or edits a campaign, and the trial of its target."""

from typing import Literal
from uuid import UUID

from fastapi import Request, Response
from pydantic import NonNegativeInt, PositiveInt

from counterfoil_contracts.console import campaign_page
from counterfoil_contracts.endpoints import MAX_BODY_BYTES
from counterfoil_contracts.exploration_patrol.campaigns import (
    Campaign,
    CampaignPlan,
    CreateCampaign,
    EditCampaign,
    GetCampaign,
)
from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.exploration_patrol.targets import (
    Target,
    TargetFailed,
    TargetNotAllowed,
    TryTarget,
)
from counterfoil_contracts.messages import Command, Reply
from download_gateway import parties
from download_gateway.console.campaign_drafts import CampaignDraft, CampaignFields
from download_gateway.console.forms import FormModel, Posted, map_errors, map_refusal, rows_of
from download_gateway.console.routing import section_router
from download_gateway.console.visitor import CurrentVisitor, Visitor
from download_gateway.http.routing import takes
from download_gateway.http.strictness import reads_form

router = section_router("patrol")

_FORM = reads_form("goals.*.*") | takes(3 * MAX_BODY_BYTES)  # URL encoding triples a byte


class _CampaignForm(CampaignFields):
    step: Literal["save", "try", "add_goal"] = "save"
    remove_goal: NonNegativeInt | None = None
    copy_of: UUID | None = None


class _EditForm(_CampaignForm):
    replaces: int


class _BudgetForm(FormModel):
    more: PositiveInt


@router.get("/new")
async def show_new_campaign(visitor: CurrentVisitor, copy_of: UUID | None = None) -> Response:
    original = await visitor.ask(GetCampaign(campaign_id=copy_of)) if copy_of else None
    return await _show_form(visitor, original, campaign=None, copy_of=copy_of)


@router.post("", openapi_extra=_FORM)
async def create_campaign(
    form: Posted[_CampaignForm], request: Request, visitor: CurrentVisitor
) -> Response:
    original = await visitor.ask(GetCampaign(campaign_id=form.copy_of)) if form.copy_of else None
    draft = await _draft_in(form, original, request)
    if page := await _before_saving(form, draft, visitor):
        return page
    plan = draft.plan()
    campaign = await _ask_about(plan.target, CreateCampaign(plan=plan), visitor)
    return visitor.redirect(campaign_page(campaign.id))


@router.get("/{campaign_id}/edit")
async def show_campaign_editor(campaign_id: UUID, visitor: CurrentVisitor) -> Response:
    campaign = await visitor.ask(GetCampaign(campaign_id=campaign_id))
    return await _show_form(visitor, campaign, campaign=campaign, copy_of=None)


@router.post("/{campaign_id}/edit", openapi_extra=_FORM)
async def edit_campaign(
    campaign_id: UUID, form: Posted[_EditForm], request: Request, visitor: CurrentVisitor
) -> Response:
    campaign = await visitor.ask(GetCampaign(campaign_id=campaign_id))
    draft = await _draft_in(form, campaign, request)
    if page := await _before_saving(form, draft, visitor):
        return page
    plan = draft.plan()
    edit = EditCampaign(campaign_id=campaign_id, plan=plan, replaces=form.replaces)
    await _ask_about(plan.target, edit, visitor)
    return visitor.redirect(campaign_page(campaign_id), done="saved")


@router.post("/{campaign_id}/budget")
async def raise_budget(
    campaign_id: UUID, form: Posted[_BudgetForm], visitor: CurrentVisitor
) -> Response:
    map_errors(visitor.request, {"max_sessions": "more"})
    campaign = await visitor.ask(GetCampaign(campaign_id=campaign_id))
    budget = dict(campaign.budget) | {"max_sessions": campaign.sessions_used + form.more}
    plan = CampaignPlan.model_validate(dict(campaign) | {"budget": budget})
    await visitor.ask(
        EditCampaign(campaign_id=campaign_id, plan=plan, replaces=campaign.version_no)
    )
    return visitor.redirect(campaign_page(campaign_id), done="saved")


@router.post("/{campaign_id}/try")
async def try_campaign_target(campaign_id: UUID, visitor: CurrentVisitor) -> Response:
    campaign = await visitor.ask(GetCampaign(campaign_id=campaign_id))
    openings = [Goal.of(seed).text for seed in campaign.exploration_seeds.goals]
    trial = await visitor.ask(_trial_of(campaign.target, openings))
    return visitor.render("patrol/trial.html", trial=trial, target=campaign.target)


async def _show_form(visitor: Visitor, base: Campaign | None, **values: object) -> Response:
    accounts = await parties.for_testing(visitor.gateway.runtime.ledger)
    return visitor.render(
        "patrol/editor.html",
        draft=CampaignDraft.of(base),
        accounts={str(account.id): account.name for account in accounts},
        **values,
    )


async def _draft_in(form: _CampaignForm, base: Campaign | None, request: Request) -> CampaignDraft:
    return CampaignDraft(form, list(rows_of(await request.form(), "goals").values()), base)


async def _before_saving(
    form: _CampaignForm, draft: CampaignDraft, visitor: Visitor
) -> Response | None:
    """The part of the form that a button other than Save replaces."""
    if form.step == "try":
        target, openings = draft.target(), [row.get("text", "") for row in draft.goals]
        trial = await _ask_about(target, _trial_of(target, openings), visitor)
        return visitor.render("patrol/form_trial.html", trial=trial, target=target)
    if form.step == "add_goal":
        return visitor.render("patrol/goal_fields.html", goals=[*draft.goals, {}], edit="add")
    if form.remove_goal is not None:
        kept = [row for index, row in enumerate(draft.goals) if index != form.remove_goal]
        return visitor.render("patrol/goal_fields.html", goals=kept or [{}], edit="remove")
    return None


def _trial_of(target: Target, openings: list[str]) -> TryTarget:
    if opening := next(filter(None, openings), None):
        return TryTarget(target=target, content=opening)
    return TryTarget(target=target)


async def _ask_about(target: Target, command: Command[Reply], visitor: Visitor) -> Reply:
    """A refusal of the target is shown at the field that it names, or else at its address."""
    try:
        return await visitor.ask(command)
    except (TargetNotAllowed, TargetFailed) as refusal:
        field = refusal.members.get("field", "")
        if field not in type(target).model_fields:
            field = "account_id" if target.kind == "self" else "url"
        map_refusal(visitor.request, type(refusal), field)
        raise
