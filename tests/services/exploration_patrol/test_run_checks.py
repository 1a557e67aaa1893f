"""What `patrol run` concludes from a campaign's sessions, and its JUnit report."""

from types import SimpleNamespace
from uuid import uuid4
from xml.etree import ElementTree

import pytest

from counterfoil.cli.patrol_checks import Check, ExitCode, checks_of, exit_code
from counterfoil.cli.patrol_junit import write_junit
from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.exploration_patrol.sessions import Turn
from exploration_patrol.verdicts import Ruling

GOAL = Goal(text="Book a table", success=["is booked"])
COMPLETED = [SimpleNamespace(sessions_completed=1)]


def session(code):
    verdict = Ruling(code, code).verdict
    return SimpleNamespace(id=uuid4(), goal=GOAL, reason_code=code, reason=code, verdict=verdict)


@pytest.mark.parametrize(
    ("codes", "status", "expected"),
    [
        (["not_shown", "reached"], "passed", 0),
        (["not_shown", "stopped_at_summary"], "unverified", 0),
        (["not_reached", "stopped_at_summary"], "failed", 4),
        (["no_model"], "unverified", 0),
        (["nothing_to_check"], "unverified", 0),
        (["not_judged"], "incomplete", 3),
        (["handed_off"], "failed", 4),
        (["not_shown"], "failed", 4),
        ([], "failed", 4),
        (["fault", "not_shown"], "failed", 4),
        (["reached", "fault"], "failed", 5),
    ],
)
def test_a_goal_that_was_never_reached_fails_the_run(codes, status, expected):
    [check] = checks_of([GOAL], COMPLETED, [*map(session, codes)], [])
    assert (check.status, exit_code([check])) == (status, expected)


def test_a_goal_that_was_never_tried_fails_the_run_only_if_it_checks_something():
    goals = [Goal(text="A"), Goal(text="B", must_say=["b"]), Goal(text="C", expected="c")]
    assert [check.exit_code for check in checks_of(goals, COMPLETED, [], [])] == [0, 4, 4]


@pytest.mark.parametrize(
    ("confirmed", "occurrences", "replays", "expected"),
    [(True, 2, 1, 1), (False, 1, 0, 5), (False, 2, 1, 5), (False, 1, 1, 0)],
)
def test_a_fault_is_excused_only_if_it_showed_once_and_not_in_its_replay(
    confirmed, occurrences, replays, expected
):
    sessions = [session("fault"), session("reached")]
    finding = SimpleNamespace(
        kind="loop",
        summary="went round",
        evidence=[SimpleNamespace(session_id=sessions[0].id)],
        confirmed=confirmed,
        occurrences=occurrences,
        replays=replays,
    )
    assert exit_code(checks_of([GOAL], COMPLETED, sessions, [finding])) == expected


def test_the_junit_report_counts_each_status_and_survives_any_reply(tmp_path):
    reply = '\x1b[31m</failure>]]> & "好"\0\uffff'
    turns = [Turn(turn_no=1, content="Hi", reply=reply)]
    checks = [
        Check("goals", "Same", "", ExitCode.OK, passed=True),
        Check("goals", "Same", "nothing to check", ExitCode.OK),
        Check("findings", reply, reply, ExitCode.FOUND, turns=turns),
        Check("run", "Sessions", "HTTP 503", ExitCode.INCOMPLETE),
    ]

    write_junit(file := tmp_path / "patrol.xml", "A & B", checks)

    [suite] = ElementTree.parse(file).getroot()
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == [*"4111"]
    assert [[each.tag for each in case] for case in suite] == [
        [],
        ["skipped"],
        ["failure"],
        ["error"],
    ]
    assert [case.get("name") for case in suite[:2]] == ["Same", "Same (2)"]
    assert suite.findtext("*/failure").endswith('1 > Hi\n    < �[31m</failure>]]> & "好"��')
