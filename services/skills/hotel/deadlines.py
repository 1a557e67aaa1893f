"""When each property's daily file is due, and which are overdue."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from sqlalchemy.dialects.postgresql import insert

from counterfoil_contracts.access import ANY_REVENUE
from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.arr_ingest.periods import GetPeriod
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.tasks import ListDeadlines, PropertyDeadline, SetDeadline
from counterfoil_contracts.values import Page
from counterfoil_skills import AgentTurn, Call, Feature, NewNotification, Reply, Work, tool
from counterfoil_text.calendar import DAY
from skills.hotel.tables import file_deadlines
from skills.hotel.tools import known_properties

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
    """The latest day whose file is due by `now`."""
    local = now.astimezone(ZoneInfo(deadline.time_zone))
    due_today = datetime.combine(local.date(), deadline.file_deadline, local.tzinfo)
    due_on = local.date() - DAY * (now < due_today.astimezone(UTC))  # local times repeat in autumn
    return Overdue(
        property=deadline.property,
        business_date=due_on - DAY * deadline.days_after,
        due_at=f"{due_on} {deadline.file_deadline:%H:%M}",
        time_zone=deadline.time_zone,
    )


def _overdue_message(due: Overdue) -> Text:
    return Text(
        "{property}: the file for {business_date} is missing. It was due by {due_at} "
        "({time_zone}).",
        **dict(due),
    )


def overdue_reply(overdue: Page[Overdue]) -> Reply:
    if not overdue.items:
        return Reply(answer=Text("No daily file is overdue."), quiet=True)
    return Reply(answer=Text.lines(map(_overdue_message, overdue.items)))


@tool(level="read", role=ANY_REVENUE, reply=overdue_reply)
async def check_daily_files(call: Call) -> Page[Overdue]:
    """The properties whose latest daily OPERA file is past its deadline."""
    last_days = {k.property: k.last_day for k in await known_properties(call) if k.last_day}
    deadlines = {
        property: PropertyDeadline(property=property, time_zone=call.run.zone.key)
        for property in last_days
    }
    for deadline in await call.reads.all(PropertyDeadline, file_deadlines.select()):
        if call.actor.holds(revenue_role(deadline.property)):
            deadlines[deadline.property] = deadline
    overdue = []
    for due in (last_due(deadline, call.now) for deadline in deadlines.values()):
        day = due.business_date
        one_day = GetPeriod(property=due.property, first=day, last=day)
        if last_days.get(due.property, date.min) < day or not (await call.ask(one_day)).days:
            overdue.append(due)
    return Page(items=tuple(overdue))


async def missing_file_alert(turn: AgentTurn) -> Reply:
    """Notifies once for each missing day, however often its task runs."""
    overdue = await turn.call(check_daily_files)
    for due in overdue.items:
        notification = NewNotification(
            kind="missing_file",
            title=Text("{property}: no file for {business_date}", **dict(due)),
            body=_overdue_message(due),
            key=f"missing:{due.property}:{due.business_date}",
        )
        await turn.notify(notification, roles=[revenue_role(due.property)])
    return overdue_reply(overdue).model_copy(update={"quiet": True})
