"""The scope threshold that an owner sets by hand."""

import pytest

from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.supervisor_router.trials import Case
from supervisor_router.definition import Definition
from supervisor_router.sources.config import read_config
from tests.support.routing import CARDS, arranged_by

LOOSELY = "Can I bring my bicycle on board?"


def in_force(routing, lob):
    live = routing.lob(lob)
    return live.threshold_in_force, live.threshold_origin


def test_a_message_is_refused_just_above_its_confidence(routing, lob):
    routing.put_lob(lob, CARDS, scope_threshold=0)
    confidence = routing.route(lob, LOOSELY).candidates[0].margin

    routing.put_scope_threshold(lob, confidence + 0.01)
    assert routing.route(lob, LOOSELY).outcome == "out_of_scope"
    routing.put_scope_threshold(lob, confidence - 0.01)
    assert routing.route(lob, LOOSELY).outcome != "out_of_scope"


def test_it_outlasts_other_edits_and_is_restored_with_its_version(routing, lob):
    routing.put_lob(lob, CARDS)
    default = in_force(routing, lob)
    routing.put_scope_threshold(lob, 0.6)
    routing.put_sop(lob, arranged_by("limo_agent"))
    routing.put_lob(lob, CARDS[:2])
    assert in_force(routing, lob) == (0.6, "by_hand")

    routing.restore(lob, 1)
    assert in_force(routing, lob) == default == (default[0], "default")
    routing.restore(lob, 2)
    assert in_force(routing, lob) == (0.6, "by_hand")


def test_it_outranks_a_calibration_which_says_so(stack, routing, lob):
    routing.put_lob(lob, CARDS)
    stack.run("lob", "threshold", lob, "0.9")
    done = routing.calibrate(lob, [Case(query=LOOSELY, agent="rail_agent")])
    assert "threshold_set_by_hand" in [warning.code for warning in done.warnings]
    assert "Scope threshold: 0.9 (by hand)" in stack.run("lob", "show", lob).stdout

    stack.run("lob", "threshold", lob, "--clear")
    assert in_force(routing, lob)[1] == "calibration"


def test_it_is_within_its_scale_and_makes_no_lob(routing, lob):
    with pytest.raises(NotFound):
        routing.put_scope_threshold(lob, 0.5)
    with pytest.raises(InvalidRequest, match="scope_threshold"):
        routing.put_lob(lob, CARDS, scope_threshold=40)


def test_the_configuration_file_sets_it_only_when_its_own_value_changes(tmp_path):
    def applied(live, line):
        text = f"remote_agents: {{DC: {{limo_agent: {{}}}}}}\n{line}"
        return read_config(text.encode(), tmp_path)["DC"].applied_to(live)

    live = applied(Definition(), "scope_threshold: {dc: 0.5}")
    edited = live.changed(scope_threshold=0.7)

    assert live.scope_threshold == 0.5
    assert applied(edited, "scope_threshold: {dc: 0.5}").scope_threshold == 0.7
    assert applied(edited, "scope_threshold: {dc: 0.3}").scope_threshold == 0.3
    assert applied(live, "").scope_threshold is None
    assert applied(Definition(scope_threshold=0.7), "").scope_threshold == 0.7
    with pytest.raises(InvalidRequest, match="names DX, which is in neither"):
        applied(live, "scope_threshold: {DX: 0.5}")
