"""SOPs in files, on the web and in S3; the configuration file; and A2A cards."""

import json
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from threading import Event

import pytest
import yaml

from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.services import ROUTER
from counterfoil_contracts.supervisor_router.lobs import (
    Card,
    Source,
    SourceNotAllowed,
    SourceUnreadable,
)
from supervisor_router.settings import RouterSettings
from supervisor_router.sources.config import read_config
from supervisor_router.sources.reader import SourceReader
from tests.support.routing import CARDS, FIRST_LINE, SIMILAR, arranged_by
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

LIMO, RAIL, HOTEL = (arranged_by(card.name) for card in CARDS)


@pytest.fixture
def goes_to(routing, lob):
    """Waits until the LOB is there, and sends `SIMILAR` to the agent."""

    def agent():
        try:
            return routing.route(lob, SIMILAR).agent
        except NotFound:
            return None

    return lambda expected: eventually(lambda: agent() == expected)


@pytest.fixture
def configure(stack, lob):
    file = stack.home.path / "router.yaml"

    def configure(source, **skills):
        agents = {card.name: card.model_dump(mode="json") for card in CARDS}
        skills["lob_skills"] = {lob.lower(): source}
        config = {"skills_config": skills, "remote_agents": {lob: agents}}
        file.write_text(yaml.safe_dump(config, allow_unicode=True), "utf-8")
        return file

    yield configure
    file.unlink(missing_ok=True)


def test_an_edited_example_moves_a_similar_message_and_no_request_fails(
    stack, routing, lob, sop_file
):
    sop_file.write_text(LIMO, "utf-8")
    routing.put_lob(lob, CARDS, Source(url=f"skills/{sop_file.name}"))
    pid, seen, done = stack.pid(ROUTER), [], Event()

    def keep_asking():
        while not done.is_set():
            seen.append(routing.route(lob, SIMILAR).agent)

    with ThreadPoolExecutor() as pool:
        asking = pool.submit(keep_asking)
        try:
            eventually(lambda: seen)
            sop_file.write_text(RAIL, "utf-8")
            eventually(lambda: asking.done() or "rail_agent" in seen)
        finally:
            done.set()
    asking.result()
    assert seen == sorted(seen)
    assert set(seen) == {"limo_agent", "rail_agent"}
    assert stack.pid(ROUTER) == pid


def test_a_broken_edit_changes_nothing_and_is_reported_with_its_line_across_a_restart(
    stack, routing, lob, sop_file, goes_to
):
    sop_file.write_text(LIMO, "utf-8")
    routing.put_lob(lob, CARDS, Source(url=sop_file.as_uri()))
    sop_file.write_text(RAIL + "## [NOTES]\n", "utf-8")
    [problem] = eventually(lambda: routing.lob(lob).problems)
    assert problem.line == FIRST_LINE + 1

    stack.kill(ROUTER)
    assert routing.route(lob, SIMILAR).agent == "limo_agent"
    found = routing.lob(lob)
    assert (found.version_no, found.problems, found.degraded) == (1, (problem,), True)

    sop_file.write_text(RAIL, "utf-8")
    goes_to("rail_agent")
    eventually(lambda: not routing.lob(lob).problems)


def test_the_latest_change_wins_whether_from_the_source_the_api_or_a_restore(
    routing, lob, site, goes_to
):
    site.pages["/sop.md"] = LIMO
    routing.put_lob(lob, CARDS, Source(url=f"{site.url}/sop.md", cache_ttl=1))
    routing.put_sop(lob, HOTEL)
    visits = site.visits
    eventually(lambda: site.visits > visits + 1)
    assert routing.route(lob, SIMILAR).agent == "hotel_agent"

    site.pages["/sop.md"] = RAIL
    goes_to("rail_agent")
    routing.restore(lob, 1)
    site.pages["/sop.md"] = 503
    [problem] = eventually(lambda: routing.lob(lob).problems)
    assert "HTTP 503" in problem.detail
    assert routing.route(lob, SIMILAR).agent == "limo_agent"


def test_the_configuration_file_is_watched_and_may_name_an_object(
    stack, routing, lob, configure, goes_to
):
    def upload(text):
        content = text.encode()
        stack.s3(ROUTER).put_object(f"counterfoil-{ROUTER}", lob, BytesIO(content), len(content))

    upload(LIMO)
    file = configure(f"oss://counterfoil-{ROUTER}/{lob}", cache_enabled=False)
    goes_to("limo_agent")
    assert set(routing.lob(lob).agents) == set(CARDS)
    with pytest.raises(SourceNotAllowed, match="Change it there"):
        routing.put_sop_source(lob, None)
    upload(RAIL)
    goes_to("rail_agent")

    file.write_text("skills_config:\n  lob_skills: [\n")
    [problem] = eventually(lambda: routing.lob(lob).problems)
    assert (problem.source, problem.line) == (str(file), 3)
    assert routing.route(lob, SIMILAR).agent == "rail_agent"


def test_a_nul_in_a_card_does_not_jam_the_configuration(routing, lob, configure, goes_to, sop_file):
    sop_file.write_text(RAIL, "utf-8")
    file = configure(str(sop_file))
    goes_to("rail_agent")
    routing.put_lob(f"{lob}X", [Card(name="odd_agent", description="a\0b")])
    good = file.read_bytes()

    file.write_text("skills_config:\n  lob_skills: [\n")
    eventually(lambda: routing.lob(lob).problems)
    file.write_bytes(good)

    eventually(lambda: not routing.lob(lob).problems)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("skills_config:\n  cache_tll: 5", "skills_config.cache_tll"),
        ("remote_agents:\n  DC:\n\tlimo: {}", "Line 3"),
        ("remote_agents:\n  DC:\n    a: {name: b}\n    b: {}", "two agents are named b"),
        (
            "remote_agents:\n  DC:\n    a: {}\n  dc:\n    b: {}",
            "Line 4, column 3: dc stands here twice",
        ),
        ("remote_agents:\n  DC:\n    a: {}\n    a: {}", "Line 4, column 5: a stands here twice"),
    ],
)
def test_a_bad_configuration_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InvalidRequest, match=cause):
        read_config(text.encode(), tmp_path)


def test_examples_in_the_configuration_stay_text(tmp_path):
    text = b"remote_agents:\n  NO:\n    a:\n      url:\n      examples: [no, 007, 12:30]"
    assert read_config(text, tmp_path)["NO"].agents == (
        Card(name="a", examples=("no", "007", "12:30")),
    )


def test_an_a2a_card_adds_to_what_an_agent_is_chosen_for(routing, lob, site):
    agents = [*CARDS, Card(name="partner", url=site.url)]
    assert routing.put_lob(lob, agents, LIMO).warnings[0].code == "card_unread"

    skill = {"id": "visas", "name": "Visas", "examples": ["Renew my visa for Japan"]}
    site.pages["/.well-known/agent-card.json"] = json.dumps({"name": "Other", "skills": [skill]})
    assert routing.put_lob(lob, agents, LIMO).warnings == ()
    decision = routing.route(lob, "I have to renew my visa")
    assert (decision.agent, decision.agent_url) == ("partner", site.url)


def test_the_api_names_no_file_outside_its_folder(routing, lob, sop_file, tmp_path):
    (outside := tmp_path / "sop.md").write_text(LIMO, "utf-8")
    sop_file.symlink_to(outside)
    for url in (outside, sop_file, "skills/../sop.md"):
        with pytest.raises(SourceNotAllowed):
            routing.put_lob(lob, CARDS, Source(url=str(url)))


def test_a_redirect_is_not_followed_and_a_signed_url_is_not_shown(routing, lob, site):
    site.pages |= {"/old?key=secret": 302, "/moved": LIMO, "/sop?key=secret": LIMO}
    with pytest.raises(SourceUnreadable, match=r"/old could not be read.*HTTP 302"):
        routing.put_lob(lob, CARDS, Source(url=f"{site.url}/old?key=secret"))
    routing.put_lob(lob, CARDS, Source(url=f"{site.url}/sop?key=secret"))
    assert routing.lob(lob).sop_source.url == f"{site.url}/sop"


async def test_hosts_can_be_limited_to_a_list(site):
    def reader(hosts):
        return SourceReader(RouterSettings(router_allowed_hosts=hosts), None)

    site.pages["/sop.md"] = LIMO
    with pytest.raises(SourceNotAllowed, match="ROUTER_ALLOWED_HOSTS"):
        await reader("*.example.com").sop(f"{site.url}/sop.md", configured=False)
    with pytest.raises(SourceNotAllowed, match="ROUTER_ALLOWED_HOSTS"):
        await reader("*.example.com").agent_card(site.url)
    assert site.visits == 0
    assert await reader("127.*").sop(f"{site.url}/sop.md", configured=False) == LIMO.encode()


async def test_a_url_with_a_password_is_refused(site):
    with pytest.raises(SourceNotAllowed, match="password"):
        await SourceReader(RouterSettings(), None).agent_card(
            site.url.replace("//", "//me:secret@")
        )
    assert site.visits == 0
