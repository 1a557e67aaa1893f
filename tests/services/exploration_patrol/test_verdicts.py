"""The rules that give a session its verdict, and the migration that gave one to stored sessions."""

import json
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext

from counterfoil.stack.postgres import Postgres
from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.i18n import Text, render_all
from exploration_patrol import progress
from exploration_patrol.judge import Judgement
from exploration_patrol.migrations import v0003_verdicts_and_edits as migration
from exploration_patrol.verdicts import rule
from tests.support.exploring import explore
from tests.support.patrolling import Scripted, hangs_up
from tests.support.task_bots import Form

BARE = Goal(text="Book a table", must_not_say=["deposit"])
PHRASE = Goal(text="Book a table", success=["is booked"])
WORDS = Goal(text="Book a table", expected="A table is booked")
BOTH = Goal(text="Book a table", success=["is booked"], expected="A table is booked")


def judged(outcome):
    return outcome and Judgement(outcome, Text.verbatim(outcome))


@pytest.mark.parametrize(
    ("goal", "got_to", "outcome", "verdict", "code"),
    [
        (PHRASE, "reached", None, "passed", "reached"),
        (PHRASE, "not_reached", None, "failed", "not_reached"),
        (PHRASE, "stopped_at_summary", None, "unverified", "stopped_at_summary"),
        (PHRASE, "handed_off", None, "unverified", "handed_off"),
        (PHRASE, "undecided", None, "unverified", "not_shown"),
        (PHRASE, "only_claimed", None, "unverified", "not_shown"),
        (PHRASE, "cut_short", None, "unverified", "incomplete"),
        (BARE, "reached", None, "unverified", "nothing_to_check"),
        (BARE, "not_reached", None, "unverified", "nothing_to_check"),
        (WORDS, "not_reached", "met", "passed", "reached"),
        (WORDS, "handed_off", "met", "passed", "reached"),
        (WORDS, "not_reached", "unclear", "unverified", "not_shown"),
        (WORDS, "not_reached", "no_model", "unverified", "no_model"),
        (WORDS, "not_reached", "void", "unverified", "not_judged"),
        (WORDS, "stopped_at_summary", "not_met", "unverified", "stopped_at_summary"),
        (WORDS, "only_claimed", None, "unverified", "not_shown"),
        (BOTH, "reached", "met", "passed", "reached"),
        (BOTH, "reached", "no_model", "unverified", "no_model"),
        (BOTH, "not_reached", "met", "failed", "not_reached"),
        (BOTH, "not_reached", "no_model", "failed", "not_reached"),
        (BOTH, "stopped_at_summary", "met", "unverified", "stopped_at_summary"),
    ],
)
def test_a_session_passes_only_if_all_that_its_goal_checks_was_shown(
    goal, got_to, outcome, verdict, code
):
    ruling = rule(goal, got_to, [], judged(outcome))
    assert (ruling.verdict, ruling.code) == (verdict, code)


def test_neither_a_success_phrase_nor_a_models_word_overrules_a_fault():
    swap = SimpleNamespace(kind="swapped_values", summary=Text.verbatim("swapped two values"))
    ruling = rule(BOTH, "reached", [swap], judged("met"))
    assert (ruling.verdict, "swapped two values" in ruling.reason) == ("failed", True)


@pytest.mark.parametrize(
    ("bot", "max_turns", "expected"),
    [(Scripted(hangs_up), 12, "not_reached"), (Form("en"), 2, "undecided")],
)
def test_a_missed_goal_is_held_against_the_target_only_if_the_explorer_did_its_part(
    bot, max_turns, expected
):
    [session] = explore(bot, Form("en").goal, sessions=1, max_turns=max_turns)
    got_to = progress.of_explorer(session.transcript, may_confirm=False, showed_a_fault=False)
    assert got_to == expected


@pytest.mark.parametrize(
    ("language", "last_word"), [("en", "Sorry, nothing is booked."), ("zh", "还没有为您预订成功。")]
)
def test_a_success_phrase_that_the_target_denies_does_not_reach_the_goal(language, last_word):
    bot = Form(language)
    reply = bot.reply

    def denying(conversation_id, message):
        text = reply(conversation_id, message)
        return last_word if bot.bookings else text

    bot.reply = denying
    [session] = explore(bot, sessions=1, may_confirm=True)

    got_to = progress.of_explorer(session.transcript, may_confirm=True, showed_a_fault=False)
    assert (session.transcript.turns[-1].analysis.reply, got_to == "reached") == (last_word, False)


def test_a_stop_at_a_summary_is_no_excuse_where_the_explorer_may_confirm():
    [session] = explore(Form("en"), sessions=1)
    assert [
        progress.of_explorer(session.transcript, may_confirm=allowed, showed_a_fault=False)
        for allowed in (False, True)
    ] == ["stopped_at_summary", "undecided"]


# Temporary tables hide the service's own from this connection.
OLD_TABLES = """
    CREATE TEMP TABLE campaigns (id int);
    CREATE TEMP TABLE findings AS SELECT '{}'::json AS scenario, true AS regression_case;
    CREATE TEMP TABLE sessions
        (id serial, campaign_id int, status text, experience json, observations json)"""
RESIDENT, OUTSIDE = {"fallbacks": ["a\0b \\u0000"]}, None
LOST_REPLY = {"$msgid": "failed to reply {times}", "params": {"times": "once"}}
FORBIDDEN = {"$msgid": "said {phrase}", "params": {"phrase": "“deposit”"}}
STORED = [
    ("running", None, OUTSIDE, (None, None)),
    ("timed_out", None, OUTSIDE, ("unverified", "incomplete")),
    ("closed", {"goal_achieved": True}, RESIDENT, ("passed", "reached")),
    ("closed", {"goal_achieved": True, "blockers": [LOST_REPLY]}, RESIDENT, ("passed", "reached")),
    ("closed", {"goal_achieved": True}, OUTSIDE, ("unverified", "not_shown")),
    ("closed", {"blockers": ["left me at “Hm?”"]}, RESIDENT, ("unverified", "not_shown")),
    ("closed", {"blockers": [LOST_REPLY]}, {"cut_short": True}, ("unverified", "incomplete")),
    ("closed", {"blockers": ["left me at the menu"]}, OUTSIDE, ("failed", "fault")),
    ("closed", {"goal_achieved": True, "misled": [FORBIDDEN]}, RESIDENT, ("failed", "fault")),
]


def test_stored_sessions_get_their_verdicts_from_their_reports(stack):
    url = sa.make_url(Postgres(stack.home, []).url_for("exploration-patrol"))
    engine = sa.create_engine(url.set(drivername="postgresql+psycopg"), poolclass=sa.NullPool)
    insert = "INSERT INTO sessions (status, experience, observations) VALUES (%s, %s, %s)"

    with engine.connect() as connection:
        run = connection.exec_driver_sql
        run(OLD_TABLES)
        for status, report, observed, _ in STORED:
            whole = report and {"goal_achieved": False, "blockers": [], "misled": []} | report
            run(insert, (status, *(each and json.dumps(each) for each in (whole, observed))))
        with Operations.context(MigrationContext.configure(connection)):
            migration.upgrade()
        rows = run("SELECT verdict, reason_code, reason FROM sessions ORDER BY id").all()
        case_state = run("SELECT case_state FROM findings").scalar()

    assert [row[:2] for row in rows] == [ruling for *_, ruling in STORED]
    assert rows[-1].reason["params"] == {"faults": FORBIDDEN}
    assert render_all(rows[-1].reason, "en") == "The target showed a fault: said “deposit”."
    assert render_all(rows[-2].reason, "en").startswith("An outside agent reported a fault")
    assert all(render_all(row.reason, "zh")[0] > "\u4e00" for row in rows[1:])
    assert case_state == "not_replayed"
