"""A routing owner's job, done with the forms that the console's pages hold."""

import json

import lxml.html
import pytest

from counterfoil_contracts.supervisor_router.lobs import Card
from tests.support.console import signed_in
from tests.support.office import SOP

pytestmark = pytest.mark.long

CARDS = [Card(name="car", description="Airport cars"), Card(name="flight", description="Flights")]
CASES = [{"query": "A cab to town", "agent": "car"}, {"query": "Tell me a joke", "agent": None}]


class Page:
    """A page, or the part of one that answers a form."""

    def __init__(self, browser, response):
        if path := response.headers.get("hx-redirect"):
            response = browser.get(path)
        self._browser, self.tree = browser, lxml.html.fromstring(f"<div>{response.text}</div>")
        self.text = " ".join(self.tree.text_content().split())

    def follow(self, text):
        [link, *_] = self.tree.xpath("//main//a[normalize-space() = $text]/@href", text=text)
        return Page(self._browser, self._browser.get(link))

    def press(self, label, typed=(), file=None):
        """Sends the form that has this button, as the page filled it in but for `typed`."""
        [button] = self.tree.xpath("//form//button[normalize-space() = $label]", label=label)
        form = next(button.iterancestors("form"))
        fields = dict(form.form_values()) | dict(typed)
        for area in set(form.xpath(".//textarea/@name")) - set(dict(typed)):
            fields[area] = fields[area].removeprefix("\n")
        if name := button.get("name"):
            fields[name] = button.get("value")
        sent = {"data": fields, "files": file and {"file": file}, "headers": {"HX-Request": "true"}}
        return Page(self._browser, self._browser.post(form.action, **sent))

    def errors(self):
        return {p.get("data-field"): p.text_content() for p in self.tree.xpath("//p[@data-field]")}


def jsonl(cases):
    return "cases.jsonl", "\n".join(map(json.dumps, cases)).encode()


@pytest.fixture(scope="module")
def owner(stack):
    return stack.user("routing")


@pytest.fixture
def visit(stack, owner):
    with signed_in(stack.url, owner) as browser:
        yield lambda path="": Page(browser, browser.get(f"/console/routing{path}"))


@pytest.fixture
def routing(owner):
    return owner.client.routing


def test_an_owner_does_the_whole_job(stack, visit, routing, hotel):
    agents = {
        f"agents.{row}.{field}": getattr(card, field)
        for row, card in zip((0, 2), CARDS, strict=True)
        for field in ("name", "description")
    }
    page = visit().follow("New line of business").press("Create", {"lob": hotel} | agents)
    assert (list(routing.lob(hotel).agents), routing.lob(hotel).warnings) == (CARDS, ())

    assert "The SOP is valid" in page.press("Check and dry-run", {"sop": SOP}).text
    page = page.press("Put live", {"sop": SOP})
    message = {"query": "Pick me up from flight CA1234", "before": "Hello", "agent": "flight"}
    tried = page.press("Route", message)
    assert "Line 6" in tried.text
    assert "The correction is live" in tried.press("Correct", {"agent": "flight"}).text

    page = page.follow("Agents").follow("car").press("Put live", {"examples": "A taxi\r\nA van"})
    assert routing.lob(hotel).agents[0].examples == ("A taxi", "A van")
    page = page.follow("Add an agent").press("Put live", {"name": "rail", "description": "Trains"})
    page = page.press("Add them", file=("more.yaml", b"[{name: rail}, {name: visa/travel}]"))
    page = page.follow("visa/travel").press("Remove visa/travel")
    assert routing.lob(hotel).agents[2:] == (Card(name="rail"),)

    page = page.follow("Settings").press("Put live", {"scope_threshold": "０。55"})
    assert "threshold is 0.55 (set by hand)" in page.press("Route", {"query": "A cab"}).text
    (stack.home.folder("skills") / f"{hotel}.md").write_text(f"{SOP}From a file\n", "utf-8")
    page = page.press("Read it and watch it", {"url": f"skills/{hotel}.md"}).follow("Evaluation")
    assert "2 cases" in page.press("Evaluate", file=jsonl(CASES)).text
    assert "0.55 was set by hand" in page.press("Calibrate and put live", file=jsonl(CASES)).text
    assert routing.lob(hotel).calibrated

    car = page.follow("Agents").follow("car")
    asked = car.press("Remove car").text
    assert "The calibration is dropped" in asked
    assert "Line 6 · This LOB has no agent car" in asked
    assert routing.lob(hotel).agents[0].name == "car"
    page = car.press("Remove car", {"accept_losses": "true"})

    second = page.follow("Versions").follow("Version 2")
    for change in ("car comes back", "rail is removed", "− From a file", "0.55 (set by hand) →"):
        assert change in second.text
    page = second.press("Restore")
    live = routing.lob(hotel)
    assert (list(live.agents), live.sop.raw_content, live.scope_threshold) == (CARDS, SOP, None)

    page = page.follow("Settings").press("Stop watching, and keep the SOP")
    assert routing.lob(hotel).sop_source is None
    assert "No corrections" in page.follow("Corrections").press("Withdraw").text


def test_each_error_stands_by_its_field_and_changes_nothing(visit, routing, hotel):
    routing.put_lob(hotel, CARDS, SOP)
    new, settings = visit("/new"), visit(f"/{hotel}/settings")
    agent, evaluation = visit(f"/{hotel}/agent"), visit(f"/{hotel}/evaluation")
    fresh = {"lob": f"{hotel}2", "agents.1.name": "car"}
    answers = [
        ("lob", new.press("Create", fresh | {"lob": hotel.lower()})),
        ("lob", new.press("Create", fresh | {"lob": "two words"})),
        ("lob", new.press("Create", fresh | {"lob": ".."})),
        ("agents.0.name", new.press("Create", {"lob": f"{hotel}2"})),
        ("agents.2.name", new.press("Create", fresh | {"agents.2.name": "CAR"})),
        ("agents.2.name", new.press("Create", fresh | {"agents.2.description": "Nameless"})),
        ("sop", new.press("Create", fresh | {"sop": "## [RULES]"})),
        ("name", agent.press("Put live", {"name": "Flight"})),
        ("name", agent.press("Put live", {"name": "clarify"})),
        ("url", agent.press("Put live", {"name": "rail", "url": "rail"})),
        ("scope_threshold", settings.press("Put live", {"scope_threshold": "45"})),
        ("scope_threshold", settings.press("Put live", {"scope_threshold": "nan"})),
        ("url", settings.press("Read it and watch it", {"url": "skills/none.md"})),
        ("file", evaluation.press("Evaluate", file=jsonl([{"query": "No agent"}]))),
        ("file", evaluation.press("Evaluate", file=jsonl([{"query": "A boat", "agent": "boat"}]))),
        ("file", visit(f"/{hotel}/agents").press("Add them", file=("a.json", b"[{"))),
    ]

    assert [list(answer.errors()) for _, answer in answers] == [[field] for field, _ in answers]
    assert routing.lob(hotel).version_no == 1


def test_saving_an_agent_keeps_what_was_not_edited(visit, routing, hotel):
    card = Card(name="desk", description="A\nB", examples=["Two\nlines", "One"], is_builtin=True)
    routing.put_lob(hotel, [card, *CARDS], SOP)

    visit(f"/{hotel}/agent?name=desk").press("Put live", {"name": "front desk"})

    assert card.model_copy(update={"name": "front desk"}) in routing.lob(hotel).agents


def test_edits_of_different_parts_pass_each_other_and_of_one_part_do_not(visit, routing, hotel):
    routing.put_lob(hotel, CARDS, SOP)
    pages = {
        "sop": visit(f"/{hotel}"),
        "description": visit(f"/{hotel}/agent?name=car"),
        "scope_threshold": visit(f"/{hotel}/settings"),
    }

    def save_all(*values):
        edits = zip(pages.items(), values, strict=True)
        return [page.press("Put live", {field: value}).text for (field, page), value in edits]

    save_all(f"{SOP}Mine", "Taxis", "0.5")
    assert all("Look at it" in answer for answer in save_all(f"{SOP}Theirs", "Vans", "0.6"))
    live = routing.lob(hotel)
    assert live.sop.raw_content == f"{SOP}Mine"
    assert (live.agents[0].description, live.scope_threshold) == ("Taxis", 0.5)
