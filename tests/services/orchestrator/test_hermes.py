import json
from datetime import UTC, datetime, time, timedelta
from uuid import uuid4

import pytest

from counterfoil_contracts.orchestrator.inbox import Channel, ChosenPreferences
from counterfoil_contracts.orchestrator.tasks import PropertyDeadline, TaskPlan
from counterfoil_contracts.refusals import Forbidden, InvalidRequest
from orchestrator.hermes.cron import next_firing
from skills.hotel.deadlines import last_due
from tests.support.loopback import Loopback
from tests.support.opera import cut_short, row
from tests.support.waiting import eventually


def told(user, kind):
    return [each for each in user.client.inbox.notifications() if each.kind == kind]


def test_a_cron_time_is_local_across_a_change_of_the_clocks():
    after = datetime(2026, 3, 28, 12, tzinfo=UTC)

    assert next_firing("0 9 * * *", "Europe/Berlin", after) == datetime(2026, 3, 29, 7, tzinfo=UTC)


@pytest.mark.parametrize(
    ("cron", "after", "firing"),
    [
        ("30 2 * * *", "2026-10-25T02:10+02:00", "2026-10-25T02:30+02:00"),
        ("30 2 * * *", "2026-10-25T02:30+02:00", "2026-10-26T02:30+01:00"),
        ("30 2 * * *", "2026-10-25T02:10+01:00", "2026-10-26T02:30+01:00"),
        ("0-59 2,3 * * *", "2026-10-25T02:10+01:00", "2026-10-25T03:00+01:00"),
        ("*/30 * * * *", "2026-10-25T02:30+02:00", "2026-10-25T02:00+01:00"),
        ("30 2 * * *", "2026-03-29T01:00+01:00", "2026-03-29T03:00+02:00"),
        ("0,30 2 * * *", "2026-03-29T03:00+02:00", "2026-03-30T02:00+02:00"),
    ],
)
def test_a_time_that_the_clocks_repeat_or_skip_fires_once(cron, after, firing):
    found = next_firing(cron, "Europe/Berlin", datetime.fromisoformat(after))

    assert found == datetime.fromisoformat(firing)


@pytest.mark.parametrize(
    ("zone", "change"),
    [
        ("America/New_York", "2026-11-01T06:00Z"),
        ("America/Havana", "2026-11-01T05:00Z"),
        ("America/Santiago", "2026-09-06T04:00Z"),
        ("Australia/Lord_Howe", "2026-04-04T15:00Z"),
    ],
)
def test_the_next_firing_is_never_in_the_past(zone, change):
    for minutes in range(-90, 90, 7):
        after = datetime.fromisoformat(change) + timedelta(minutes=minutes)
        for cron in ("45 0-2 * * *", "*/20 0-2 * * *", "50 * * * *"):
            assert next_firing(cron, zone, after) > after


@pytest.mark.parametrize("cron", ["at nine", "* * * * * *", "0 0 9 * * 1", "0 9 * *", ""])
def test_a_cron_time_has_five_fields(stack, cron):
    with pytest.raises(InvalidRequest, match="five fields"):
        stack.admin.client.tasks.create(TaskPlan(name="A", cron=cron, message="?", active=False))


@pytest.mark.parametrize(("utc_hour", "day"), [(0, 4), (1, 5)])
def test_a_file_is_due_by_its_propertys_own_clock(utc_hour, day):
    deadline = PropertyDeadline(property="A", time_zone="Asia/Shanghai", file_deadline=time(9))

    assert last_due(deadline, datetime(2026, 3, 6, utc_hour, tzinfo=UTC)).business_date.day == day


def test_a_deadline_stays_past_when_the_clocks_go_back():
    deadline = PropertyDeadline(property="A", time_zone="Europe/Berlin", file_deadline=time(2, 30))

    overdue = last_due(deadline, datetime.fromisoformat("2026-10-25T02:10+01:00"))

    assert overdue.due_at == "2026-10-25 02:30"


def fire_now(stack, task):
    """Returns once the task's next time has come and been handled."""
    [due] = (each.next_at for each in stack.admin.client.tasks.all() if each.id == task.id)
    firing = "body->>'task_id' = %s AND (body->>'due_at')::timestamptz = %s"
    stack.sql("orchestrator", f"UPDATE tasks SET due_at = now() WHERE {firing}", str(task.id), due)
    eventually(
        lambda: (
            not stack.sql("orchestrator", f"SELECT 1 FROM tasks WHERE {firing}", str(task.id), due)
        )
    )


def test_a_disabled_accounts_tasks_rest_until_it_is_enabled(stack, own_inn, create_task):
    accounts, clerk = stack.admin.client.accounts, own_inn.clerk
    task = create_task(clerk, cron="0 0 29 2 *", message="ARR on 5 March 2026")
    on_event = create_task(clerk, event="day_committed", routine="channel_brief")
    own_inn.clerk = stack.user(f"revenue:{own_inn.name}")
    create_task(own_inn.clerk, event="day_committed", routine="channel_brief")

    accounts.disable(clerk.id)
    fire_now(stack, task)
    own_inn.send(row("500"))
    eventually(lambda: any("ARR 500.00" in n.body for n in told(own_inn.clerk, "task_result")))
    waiting = "SELECT 1 FROM tasks WHERE body->>'task_id' = %s"
    eventually(lambda: not stack.sql("orchestrator", waiting, str(on_event.id)))
    accounts.enable(clerk.id)

    assert [run for run in clerk.client.assistant.runs() if run.source == "schedule"] == []
    assert not any("ARR 500.00" in notice.body for notice in told(clerk, "task_result"))
    fire_now(stack, task)
    eventually(lambda: any("ARR 500.00" in n.body for n in told(clerk, "task_result")))


def test_a_disabled_accounts_run_reaches_no_agent(stack, create_task):
    user = stack.user()
    task = create_task(user, cron="0 0 29 2 *", message="hello")
    stack.admin.client.accounts.disable(user.id)

    run = stack.admin.client.assistant.ask(source="schedule", task_id=task.id)

    assert (run.permission_level, run.selected_agent) == ("forbidden", None)
    assert "disabled" in run.result.answer


def test_a_firing_that_two_workers_take_runs_once(stack, own_inn, create_task):
    task = create_task(own_inn.clerk, cron="0 0 29 2 *", message="ARR on 5 March 2026")
    firings = "FROM tasks WHERE body->>'task_id' = %s AND (body->>'due_at')::timestamptz = %s"
    twice = f"""INSERT INTO tasks (id, kind, body, trace)
        SELECT gen_random_uuid(), kind, body, trace {firings}"""

    for _ in range(2):
        stack.sql("orchestrator", twice, str(task.id), task.next_at)

    [notice] = eventually(lambda: told(own_inn.clerk, "task_result"))
    assert "239.17" in notice.body
    due = f"SELECT 1 {firings} AND due_at < now() + interval '1 minute'"
    eventually(lambda: not stack.sql("orchestrator", due, str(task.id), task.next_at))
    [run] = own_inn.clerk.client.assistant.runs()
    assert (run.source, run.selected_agent) == ("schedule", "hermes")


def test_a_committed_day_brings_a_brief_to_those_who_may_see_it(stack, own_inn, create_task, hotel):
    stranger = stack.user(f"revenue:{hotel}")
    for user in (stranger, own_inn.clerk):
        create_task(user, event="day_committed", routine="channel_brief")

    own_inn.send(row("500"))

    def briefs():
        return [n for n in told(own_inn.clerk, "task_result") if "Direct: Net ARR 500.00" in n.body]

    [brief] = eventually(briefs)
    assert "2026-03-05; against 2026-03-04" in brief.body
    assert told(stranger, "task_result") == []


def test_a_missing_file_is_told_once(stack, own_inn, create_task):
    task = create_task(own_inn.clerk, cron="0 0 29 2 *", routine="missing_file_alert")

    for _ in range(2):
        run = stack.admin.client.assistant.ask(source="schedule", task_id=task.id)

    assert f"{own_inn.name}: the file for" in run.result.answer
    sending = "SELECT 1 FROM tasks WHERE body::text LIKE %s"
    eventually(lambda: not stack.sql("orchestrator", sending, f"%missing:{own_inn.name}%"))
    assert len(told(own_inn.clerk, "missing_file")) == 1


def test_only_admin_keeps_tasks(stack):
    with pytest.raises(Forbidden):
        stack.user("revenue").client.tasks.create(TaskPlan(name="A", cron="* * * * *", message="?"))


class Webhook(Loopback):
    def __init__(self):
        super().__init__()
        self.posts = []

    def respond(self, request, body):
        self.posts.append(json.loads(body))
        return 200 if self.posts[1:] else 503, {}, b""


@pytest.mark.long
def test_channels_and_servers_get_their_credentials_from_named_settings(stack, till):
    sender, secret = stack.user("upload"), uuid4().hex
    chosen = ChosenPreferences(language="zh", channels=[Channel(name="desk")])
    with Webhook() as hook:
        settings = {"CHANNELS__DESK": hook.url.replace("http", "json"), "SECRETS__TILL": secret}
        with stack.restarted_with("orchestrator", **settings):
            stack.admin.client.inbox.choose(chosen, sender.id)
            registered = till.register(stack, secrets={"X-Token": "till"})

            sender.http.post("/arr/jobs", files={"file": ("周一.xml", cut_short())})

            eventually(lambda: hook.posts[1:])
    [notice] = told(sender, "job_failed")
    assert hook.posts[-1]["title"] == notice.title == "OPERA 导出文件处理失败"
    assert notice.body.startswith("周一.xml：XML")
    assert till.requests[-1]["X-Token"] == secret
    assert secret not in registered.text + str(stack.sql("orchestrator", "TABLE capabilities"))
    sender.client.inbox.mark_read()
    assert list(sender.client.inbox.notifications(unread=True)) == []
    # The channel is no longer set, which must not stand in the way of another choice.
    assert sender.client.inbox.choose(ChosenPreferences(language="en"), sender.id).language == "en"
