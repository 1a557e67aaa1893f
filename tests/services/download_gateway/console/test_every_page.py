"""What holds for every page and form."""

import re
from uuid import uuid4

import lxml.html
import pytest

from download_gateway.console.sections import SECTIONS
from tests.support.console import crawl, http_browser, page_routes, route_of, signed_in
from tests.support.office import MARK

pytestmark = pytest.mark.long

ROUTES = page_routes()
PATHS = [path for method, path in ROUTES if method == "GET"]
IN_A_SECTION = [
    (section, method, re.sub(r"\{\w+\}", str(uuid4()), path))
    for method, path in ROUTES
    for section in SECTIONS.values()
    if f"{path}/".startswith(f"{section.path}/")
]


@pytest.fixture(scope="module")
def pages(stack, office):
    """The HTML at each address that links lead to, in each language."""
    with signed_in(stack.url, office.user) as browser:
        own = (
            f"/console/{section}?property={office.property}"
            for section in ("days", "rules", "snapshots")
        )
        english = crawl(browser, first=[*own, f"/console/routing/{office.property}"])
        browser.headers["Accept-Language"] = "zh-CN"
        return {"en": english, "zh": {url: browser.get(url).text for url in english}}


def test_links_lead_to_every_page(pages):
    not_pages = ("/picture", "/sign-in", "/download", "/progress", "/console")
    reached = {route_of(url, PATHS) for url in pages["en"]}

    assert [path for path in PATHS if path not in reached and not path.endswith(not_pages)] == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_markup_from_people_files_and_targets_stays_text(pages, language):
    showing = set()
    for url, html in pages[language].items():
        tree = lxml.html.fromstring(html or "<p></p>")
        assert not tree.xpath("//marquee | //*[@onstart]"), url
        if MARK in tree.text_content():
            showing.add(url.split("?")[0].split("/")[2])

    assert showing >= {"assistant", "runs", "claims", "files", "days", "uploads", "rules"}
    assert showing >= {"routing", "patrol", "tasks"}


def test_no_page_is_wider_than_a_phone(pages, office, tab):
    page = tab(office.user, viewport={"width": 320, "height": 640})
    one_of_each = {route_of(url, PATHS): url for url, html in pages["en"].items() if "<h1" in html}

    for url in one_of_each.values():
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, url


def test_every_field_has_a_name_for_a_screen_reader(pages):
    fields = "//*[self::select or self::textarea or self::input[not(@type='hidden' or @hidden)]]"
    for url, html in pages["en"].items():
        tree = lxml.html.fromstring(html or "<p></p>")
        assert not tree.xpath(f"{fields}[not(@aria-label or ancestor::label)]"), url


def test_every_form_sends_only_fields_that_its_route_takes(stack, office, pages):
    """One unknown field is added, so that nothing is done and the refusal lists any other."""
    forms = {}
    for url, html in pages["en"].items():
        for form in lxml.html.fromstring(html or "<p></p>").xpath("//form"):
            action = form.get("action") or url.partition("?")[0]
            names = frozenset(form.xpath(".//@name"))
            forms[form.method, re.sub(r"[\w-]*\d[\w-]*", "", action), names] = action

    assert len(forms) > 30
    with signed_in(stack.url, office.user) as browser:
        for (method, _, names), action in forms.items():
            fields = dict.fromkeys([*names, "colour"], (None, "1"))
            sent = {"params": dict.fromkeys(fields, "1")} if method == "GET" else {"files": fields}
            refusal = browser.request(method, action, **sent).text
            assert re.findall(r"(\w+): unknown", refusal) == ["colour"], action


def test_a_section_is_refused_to_those_without_its_role(stack):
    with signed_in(stack.url, stack.user()) as browser:
        answers = {
            (method, path): browser.request(method, path).status_code
            for section, method, path in IN_A_SECTION
            if section.roles
        }
        menu = lxml.html.fromstring(browser.get("/console/overview").text).xpath("//nav/a/@href")

    assert len(answers) > 40
    assert answers == dict.fromkeys(answers, 403)
    assert menu == [s.path for s in SECTIONS.values() if s.group and not s.roles]


def test_another_accounts_pages_are_refused_in_the_sections_that_all_may_enter(stack, pages):
    open_to_all = tuple(f"{section.path}/" for section in SECTIONS.values() if not section.roles)
    private = [url for url in pages["en"] if url.startswith(open_to_all) and url.count("-") >= 4]

    with signed_in(stack.url, stack.user()) as browser:
        answers = {url: browser.get(url).status_code for url in private}

    assert len(answers) > 10
    assert set(answers.values()) <= {403, 404}, answers


def test_no_section_answers_without_a_login_even_with_an_api_key(stack):
    with http_browser(stack.url) as browser:
        browser.headers["X-API-Key"] = stack.admin.key
        for _, method, path in IN_A_SECTION:
            response = browser.request(method, path)
            if method == "GET":
                assert response.headers["location"].startswith("/console/sign-in?next="), path
            else:
                assert response.status_code == 401, path


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_no_form_is_taken_from_another_site(stack, headers):
    forms = [re.sub(r"\{\w+\}", "1", path) for method, path in ROUTES if method != "GET"]

    with signed_in(stack.url, stack.user("admin")) as browser:
        answers = {path: browser.post(path, headers=headers) for path in forms}

    assert len(answers) > 30
    assert [path for path, answer in answers.items() if "not sent from" not in answer.text] == []


def test_an_empty_form_or_an_unknown_id_is_never_a_server_error(stack):
    with signed_in(stack.url, stack.user("admin")) as browser:
        for _, method, path in IN_A_SECTION:
            if path != "/console/patrol/beats":  # it would visit the other tests' campaigns
                assert browser.request(method, path).status_code < 500, (method, path)


def test_no_page_shows_a_message_in_its_stored_form(pages):
    assert [url for each in pages.values() for url, html in each.items() if "$msgid" in html] == []
