"""When each property's daily file is due, and which are overdue."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest.periods import GetPeriod
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.messages import Model
from counterfoil_contracts.orchestrator.tasks import ListDeadlines, PropertyDeadline, SetDeadline
from counterfoil_contracts.values import Page
from counterfoil_skills import (
    AgentTurn,
    Arguments,
    Call,
    Feature,
    NewNotification,
    Reply,
    Tool,
    Work,
)
from counterfoil_text.calendar import DAY
from skills.hotel.facts import ANY_REVENUE, known_properties
from skills.hotel.tables import file_deadlines
from skills.hotel.words import phrase

feature = Feature()


class Overdue(Model):
    property: str
    business_date: date
    due_at: str
    time_zone: str


@feature.handles(SetDeadline)
async def set_deadline(command: SetDeadline, work: Work) -> PropertyDeadline:
    row = insert(file_deadlines).values(dict(command))
    await work.db.execute(row.on_conflict_do_update(file_deadlines.primary_key, set_=dict(command)))
    return PropertyDeadline(**dict(command))


@feature.handles(ListDeadlines)
async def list_deadlines(query: ListDeadlines, work: Work) -> Page[PropertyDeadline]:
    listed, property = file_deadlines.select(), file_deadlines.c.property
    if not work.actor.holds("revenue"):
        listed = listed.where(property.in_(work.actor.own_properties()))
    return await work.db.page(PropertyDeadline, listed, property, query.paging, ascending=True)


def last_due(deadline: PropertyDeadline, now: datetime) -> Overdue:
    """The latest day whose file should be here by `now`."""
    local = now.astimezone(ZoneInfo(deadline.time_zone))
    due_today = datetime.combine(local.date(), deadline.file_deadline, local.tzinfo)
    due_on = local.date() - DAY * (now < due_today.astimezone(UTC))  # local times repeat in autumn
    return Overdue(
        property=deadline.property,
        business_date=due_on - DAY * deadline.days_after,
        due_at=f"{due_on} {deadline.file_deadline:%H:%M}",
        time_zone=deadline.time_zone,
    )


async def _check(none: Arguments, call: Call) -> Page[Overdue]:
    known = (await known_properties(none, call)).items
    deadlines = {
        k.property: PropertyDeadline(property=k.property, time_zone=call.run.zone.key)
        for k in known
    }
    for deadline in await call.reads.all(PropertyDeadline, file_deadlines.select()):
        if call.actor.holds(revenue_role(deadline.property)):
            deadlines[deadline.property] = deadline
    last_days = {k.property: k.last_day for k in known}
    overdue = []
    for due in (last_due(deadline, call.now) for deadline in deadlines.values()):
        day = due.business_date
        one_day = GetPeriod(property=due.property, first=day, last=day)
        if last_days.get(due.property, date.min) < day or not (await call.ask(one_day)).days:
            overdue.append(due)
    return Page(items=tuple(overdue))


def tell(overdue: Page[Overdue], language: Language) -> Reply:
    lines = [phrase("file_missing", language, **dict(due)) for due in overdue.items]
    return Reply(answer="\n".join(lines) or phrase("files_complete", language), quiet=not lines)


async def alert(turn: AgentTurn) -> Reply:
    """Each missing day is told once, so the task may run as often as it likes."""
    overdue = await turn.call(check_daily_files, Arguments())
    for due in overdue.items:
        notice = NewNotification(
            kind="missing_file",
            title=phrase.both("file_missing_title", **dict(due)),
            body=phrase.both("file_missing", **dict(due)),
            key=f"missing:{due.property}:{due.business_date}",
        )
        await turn.notify(notice, roles=[revenue_role(due.property)])
    return tell(overdue, turn.run.language).model_copy(update={"quiet": True})


check_daily_files = Tool(
    name="check_daily_files",
    description="The properties whose latest daily OPERA file is past its deadline.",
    level="read",
    arguments=Arguments,
    output=Page[Overdue],
    run=_check,
    role=ANY_REVENUE,
    reply=tell,
)
