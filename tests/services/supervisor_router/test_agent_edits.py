"""Editing some of a LOB's agents, or its source, and nothing else."""

import pytest

from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.supervisor_router.lobs import (
    MAX_AGENTS,
    Card,
    EditAgents,
    LobChanged,
    LossesNotAccepted,
    Source,
)
from counterfoil_contracts.supervisor_router.sops import InvalidSop
from supervisor_router.agent_edits import edited
from supervisor_router.definition import Definition
from tests.support.routing import CARDS, FIRST_LINE, SIMILAR, arranged_by
from tests.support.waiting import eventually

LIMO, RAIL, _ = CARDS


def reworded(card, description):
    return {"remove": [card.name], "add": [card.model_copy(update={"description": description})]}


def test_an_edit_keeps_the_agents_place_and_the_rest_of_the_lob(routing, lob, sop_file):
    sop_file.write_text(arranged_by("limo_agent"), "utf-8")
    routing.put_lob(lob, CARDS, Source(url=str(sop_file)), scope_threshold=0.5)
    routing.correct(routing.route(lob, SIMILAR).decision_id, "rail_agent")
    before = routing.lob(lob)

    routing.edit_agents(lob, **reworded(LIMO, "Taxis"))

    live = routing.lob(lob)
    assert (live.agents[0].description, live.agents[1:]) == ("Taxis", CARDS[1:])
    assert (live.sop, live.sop_source, live.scope_threshold) == (before.sop, before.sop_source, 0.5)
    assert len(list(routing.corrections(lob))) == 1


def test_two_edits_from_one_version_clash_only_on_the_same_agent(routing, lob):
    routing.put_lob(lob, CARDS)
    routing.edit_agents(lob, since=1, **reworded(LIMO, "Taxis"))
    routing.edit_agents(lob, since=1, **reworded(RAIL, "Trams"))

    with pytest.raises(LobChanged, match="limo_agent was changed"):
        routing.edit_agents(lob, since=1, **reworded(LIMO, "Vans"))
    assert [card.description for card in routing.lob(lob).agents[:2]] == ["Taxis", "Trams"]


def test_what_a_removal_leaves_without_its_agent_has_to_be_accepted(routing, lob):
    routing.put_lob(lob, CARDS, arranged_by("limo_agent"))
    routing.correct(routing.route(lob, "To the pier").decision_id, "limo_agent")

    with pytest.raises(LossesNotAccepted) as refused:
        routing.edit_agents(lob, remove=["limo_agent"])
    assert [loss["line"] for loss in refused.value.members["losses"]] == [None, FIRST_LINE]
    assert routing.lob(lob).agents == CARDS

    routing.edit_agents(lob, remove=["limo_agent"], accept_losses=True)
    routing.edit_agents(lob, remove=["hotel_agent"])  # it adds no loss to those
    assert routing.lob(lob).agents == (RAIL,)


@pytest.mark.parametrize(
    ("edit", "refusal", "cause"),
    [
        ({"add": [{"name": "LIMO_agent"}]}, InvalidRequest, "already an agent named limo_agent"),
        ({"remove": ["ferry_agent"]}, NotFound, "no agent ferry_agent"),
        ({"remove": [card.name for card in CARDS]}, InvalidRequest, "at least one agent"),
        ({"add": [Card(name=f"a{n}") for n in range(MAX_AGENTS)]}, InvalidRequest, "at most 300"),
    ],
)
def test_an_edit_that_cannot_be_made_is_refused(edit, refusal, cause):
    live = Definition(agents=CARDS)
    with pytest.raises(refusal, match=cause):
        edited(live, live, EditAgents(lob="DC", **edit))


def test_a_source_is_checked_then_watched_and_its_sop_outlasts_the_watch(routing, lob, sop_file):
    routing.put_lob(lob, CARDS, "No sections", validate_format=False)
    sop_file.write_text("Some other page")
    with pytest.raises(InvalidSop):
        routing.put_sop_source(lob, Source(url=str(sop_file)))

    sop_file.write_text(arranged_by("limo_agent"), "utf-8")
    routing.put_sop_source(lob, Source(url=str(sop_file)))
    assert routing.lob(lob).validate_format
    sop_file.write_text(newer := arranged_by("rail_agent"), "utf-8")
    eventually(lambda: routing.lob(lob).sop.raw_content == newer)

    routing.put_sop_source(lob, None)
    live = routing.lob(lob)
    assert (live.sop_source, live.sop.raw_content, live.agents) == (None, newer, CARDS)
