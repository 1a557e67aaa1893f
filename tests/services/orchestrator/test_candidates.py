"""Which of the router's candidates gets a message. The rules are pure, so no server is needed."""

from uuid import uuid4

import pytest

from counterfoil_contracts.supervisor_router.decisions import Basis, Candidate, Decision
from counterfoil_skills import Fit
from orchestrator.agents.candidates import Bid, plausible, settle, settle_alone

NONE, POSSIBLE, SURE = Fit


def winners(*bids, outcome="route", basis="cards", previous=None):
    """The bids are in the router's order."""
    decision = Decision(
        outcome=outcome,
        agent=bids[0].agent if outcome == "route" else None,
        reason="",
        candidates=[Candidate(agent=bid.agent, score=0, margin=bid.margin) for bid in bids],
        basis=Basis(kind=basis),
        degraded=False,
        decision_id=uuid4(),
        lob="OFFICE",
        version_no=1,
        sop_hash=None,
        agent_url=None,
    )
    offered = [bid for name in plausible(decision, previous) for bid in bids if bid.agent == name]
    return [bid.agent for bid in settle(decision, offered, previous)]


@pytest.mark.parametrize("fit", [POSSIBLE, SURE])
def test_a_sure_skill_takes_nothing_that_was_clearly_routed_elsewhere(fit):
    assert winners(Bid("a", fit, 0.6), Bid("b", SURE, -0.1)) == ["a"]


def test_a_declined_message_goes_to_the_next_candidate_only_if_that_is_plausible():
    assert winners(Bid("a", NONE, 0.4), Bid("b", SURE, -0.2)) == ["b"]
    assert winners(Bid("a", NONE, 0.4), Bid("b", POSSIBLE, -0.2)) == []
    assert winners(Bid("a", NONE, 0.4), Bid("b", SURE, -0.5)) == []


def test_only_a_close_call_goes_to_the_skill_that_the_account_may_use():
    forbidden = Bid("a", SURE, 0.3, allowed=False)
    assert winners(forbidden, Bid("b", SURE, 0.2)) == ["b"]
    assert winners(forbidden, Bid("b", SURE, 0)) == ["a"]
    assert winners(forbidden, Bid("b", POSSIBLE, 0.2)) == ["a"]


def test_a_tie_between_sure_skills_is_left_to_the_person():
    first = Bid("a", SURE, 0.3)
    assert winners(first, Bid("b", SURE, 0.3), outcome="clarify") == ["a", "b"]
    assert winners(first, Bid("b", NONE, 0.3), outcome="clarify") == ["a"]


def test_an_answer_to_an_agents_question_is_not_lost_to_a_skill_that_is_unsure():
    asker = Bid("b", POSSIBLE, -0.4, asked=True)
    assert winners(Bid("a", POSSIBLE, 0.4), asker, previous="b") == ["b"]
    assert winners(Bid("a", SURE, 0.4), asker, previous="b") == ["a"]


def test_what_an_operator_has_ruled_out_of_scope_goes_to_nobody():
    assert winners(Bid("a", SURE, 0.5), outcome="out_of_scope", basis="correction") == []


def test_without_the_router_an_unsure_skill_gets_only_its_own_follow_up():
    unsure = Bid("a", POSSIBLE)
    assert (settle_alone([unsure], None), settle_alone([unsure], "a")) == ([], [unsure])
