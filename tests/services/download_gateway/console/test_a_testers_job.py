"""A tester's whole job, with nothing but the console's links and forms."""

from contextlib import ExitStack
from uuid import UUID

import lxml.html
import pytest

from counterfoil_contracts.exploration_patrol.campaigns import CampaignPlan
from tests.support.console import press, signed_in
from tests.support.patrolling import Scripted, Tester
from tests.support.task_bots import BotServer, Form


class Console:
    """Keeps one page open, and sends its forms as htmx does."""

    def __init__(self, browser):
        self._browser = browser

    def open(self, path):
        self.path, response = path, self._browser.get(path)
        assert response.status_code == 200
        self.page = lxml.html.fromstring(response.text)

    def follow(self, label):
        self.open(self.page.xpath("//main//a[normalize-space() = $label]/@href", label=label)[0])

    def fill(self, fields):
        for name, value in fields.items():
            [field] = self.page.xpath("//*[@name = $name]", name=name)
            setattr(field, "checked" if isinstance(value, bool) else "value", value)

    def press(self, label):
        """Gives the part of a page that came back, unless the answer led to another page."""
        return self._send(self.page.xpath("//button[normalize-space() = $label]", label=label)[0])

    def run(self):
        step = self.press("Run now")
        while step is not None:
            step = self._send(step.xpath("//button[. = 'Go on']")[0])

    def text(self, path="//main"):
        return " ".join(" ".join(self.page.xpath(f"{path}//text()")).split())

    def _send(self, button):
        form = next(button.iterancestors("form"))
        fields = dict(form.form_values())
        if button.get("name"):
            fields[button.get("name")] = button.get("value")
        response = self._browser.post(form.action, data=fields, headers={"HX-Request": "true"})
        assert response.status_code != 500
        if path := response.headers.get("HX-Redirect"):
            return self.open(path)
        answer = lxml.html.fromstring(response.text)
        if answer.get("hx-swap-oob") == "true":
            replaced = self.page.get_element_by_id(answer.get("id"))
            replaced.getparent().replace(replaced, answer)
        return answer


@pytest.fixture
def tester(stack):
    with ExitStack() as servers:
        yield Tester(stack, servers)


@pytest.fixture
def console(stack, tester):
    with signed_in(stack.url, tester.user) as browser:
        yield Console(browser)


def errors(answer):
    return {p.get("data-field"): p.find_class("cause")[0].text for p in answer.xpath("//p[span]")}


GOAL = "//*[@class = 'goal'][{}]".format
FINDING = "//article"


def test_a_tester_finds_a_fault_and_sees_it_fixed(tester, console):
    bot = Form("en", "contradiction")
    facts = "\r\n\r\n".join(f"{name}：{value}" for name, value in bot.goal["facts"].items())
    console.open("/console/patrol")
    console.follow("New campaign")
    console.fill({"name": "Tables", "url": tester.serve(BotServer(bot)).url, "resident": False})
    console.fill({"goals.0.text": bot.goal["text"], "goals.0.facts": facts})
    console.fill({"goals.0.success": "is booked", "reply_path": "answer", "max_sessions": "2"})
    assert "It has text at `reply`" in errors(console.press("Try the target"))["reply_path"]
    console.fill({"reply_path": "reply"})
    assert "How many people" in console.press("Try the target").text_content()
    console.press("Create")
    campaign = console.path
    assert "Not tried yet" in console.text(GOAL(1))

    console.run()
    assert "The budget is spent" in console.text()
    assert "Failed 2" in console.text(GOAL(1))
    assert "Contradiction Reproduced" in console.text(FINDING)
    console.press("Keep as a regression case")
    console.press("Dismiss")
    assert console.text(FINDING) == ""
    console.follow("Dismissed")
    console.press("Undo the dismissal")
    assert "Regression case: not replayed yet" in console.text(FINDING)
    console.open("/console/patrol")
    assert "Budget spent Failed 2" in console.text(f"//tr[td/a/@href = '{campaign}']")

    bot.fault = None
    console.open(campaign)
    console.fill({"more": "1"})
    console.press("Add to the budget")
    console.run()
    assert "Regression case: now passing" in console.text(FINDING)
    assert "Latest session: Unverified · The patrol stopped at a correct" in console.text(GOAL(1))
    assert (bot.bookings, console.page.xpath("//*[@data-code = 'passed']")) == ([], [])

    console.follow("Edit")
    console.press("Add a goal")
    console.fill({"goals.1.text": "Can I reserve?", "may_confirm": True, "max_sessions": "2"})
    assert "used already" in errors(console.press("Save"))["max_sessions"]
    console.fill({"max_sessions": "5"})
    console.press("Save")
    console.run()
    assert "Passed 1" in console.text(GOAL(1))
    assert "Unverified 1 Latest session: Unverified · The goal has nothing" in console.text(GOAL(2))
    console.follow("Latest session: Passed")
    assert "Your table is booked" in console.text()

    console.open(campaign)
    console.press("End")
    assert "Status Ended" in console.text()


def test_editing_and_copying_keep_what_a_file_gave(tester, console):
    seeds = {"personas": [{"name": "Retired", "traits": ["polite"]}], "goals": ["Hi,\nthere"]}
    campaign_id = tester.campaign(exploration_seeds=seeds)
    before = tester.get(f"/campaigns/{campaign_id}").json()

    console.open(f"/console/patrol/{campaign_id}/edit")
    console.fill({"name": "Renamed"})
    console.press("Save")
    console.press("End")
    console.follow("Copy to a new campaign")
    console.press("Create")

    copy_id = UUID(console.path.rpartition("/")[2])
    assert copy_id != campaign_id
    copy = CampaignPlan(**tester.get(f"/campaigns/{copy_id}").json())
    assert copy == CampaignPlan(**before | {"name": "Renamed"})
    console.press("End")


def test_an_edit_does_not_overwrite_a_newer_one(tester, console):
    console.open(f"/console/patrol/{tester.campaign()}/edit")
    stale = console.page
    console.fill({"name": "First"})
    console.press("Save")

    console.page = stale
    console.fill({"name": "Second"})

    assert "Someone has edited" in console.press("Save").text_content()


def test_an_edited_goal_is_not_credited_with_earlier_passes(tester, console):
    campaign_id = tester.campaign(Form("en"), may_confirm=True)
    tester.patrol.beat(campaign_id)
    console.open(f"/console/patrol/{campaign_id}")
    assert "Passed 1" in console.text(GOAL(1))

    console.follow("Edit")
    console.fill({"goals.0.success": "goodbye"})
    console.press("Save")

    assert console.text(GOAL(1)) == "I'd like to book a table Not tried yet"


def test_a_finding_says_when_its_goal_is_gone(tester, console):
    campaign_id = tester.campaign(Form("en", "contradiction"))
    tester.patrol.beat(campaign_id)
    console.open(f"/console/patrol/{campaign_id}")
    assert "not replayed" not in console.text(FINDING)

    console.follow("Edit")
    console.fill({"goals.0.text": "Can I reserve?"})
    console.press("Save")

    assert "no longer has this goal, so the finding is not replayed" in console.text(FINDING)


def test_a_run_stops_at_a_target_that_is_down_and_keeps_the_budget(tester, console):
    campaign_id = tester.campaign(Scripted(lambda _: 503))
    console.open(f"/console/patrol/{campaign_id}")
    assert "503" in console.press("Try the target").text_content()

    console.run()

    assert "The run has stopped" in console.text()
    assert len(list(tester.patrol.sessions(campaign_id))) == 1


def test_a_refusal_of_the_target_is_addressed_to_its_field(tester, console):
    url = tester.serve(BotServer(Scripted())).url
    console.open("/console/patrol/new")

    console.fill({"url": url.replace("127.0.0.1", "127.1")})  # the same server, by another name
    assert "COUNTERFOIL_PATROL_HOSTS" in errors(console.press("Try the target"))["url"]
    console.fill({"url": url, "secret_headers": "Authorization: unset"})
    assert "SECRETS__UNSET" in errors(console.press("Try the target"))["secret_headers"]


def test_an_outside_agents_remark_is_shown_as_unconfirmed(tester, console):
    campaign_id = tester.campaign()
    session_id = tester.open(campaign_id).json()["id"]
    tester.say(session_id)
    experience = {"goal_achieved": False, "emotion": "confused", "blockers": ["No terrace"]}
    tester.post(f"/exploration/sessions/{session_id}/close", {"experience": experience})

    console.open(f"/console/patrol/{campaign_id}")

    assert "Unconfirmed No terrace" in console.text(FINDING)
    assert "regression case" not in console.text(FINDING)


def test_in_a_browser_a_run_goes_on_by_itself_and_keeps_to_the_interval(tester, tab):
    campaign_id = tester.campaign(budget={"max_sessions": 2, "min_interval_seconds": 2})
    page = tab(tester.user)
    page.goto(f"/console/patrol/{campaign_id}")

    press(page, "Run now")

    page.get_by_role("button", name="Add to the budget").wait_for()
    assert [each.status for each in tester.patrol.sessions(campaign_id)] == ["closed", "closed"]
