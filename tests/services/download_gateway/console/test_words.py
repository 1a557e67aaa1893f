from string import Formatter
from typing import get_args

import pytest
from jinja2.ext import extract_from_ast

from counterfoil_contracts.arr_ingest import days, facts, jobs
from counterfoil_contracts.exploration_patrol import beats, campaigns, findings, sessions
from counterfoil_contracts.orchestrator import capabilities, expenses, runs, tasks
from counterfoil_contracts.supervisor_router import decisions, lobs
from download_gateway.console.rendering import environment
from download_gateway.console.sections import SECTIONS
from download_gateway.console.words import CHINESE, TERMS

CODES = {
    "job": jobs.JobStatus,
    "trigger": jobs.Trigger,
    "executor": jobs.Executor,
    "outcome": days.Outcome,
    "reason": facts.Reason,
    "run": runs.RunStatus,
    "call": runs.CallStatus,
    "source": runs.Source,
    "level": runs.Level,
    "confirmation": runs.ConfirmationStatus,
    "claim": expenses.ClaimStatus,
    "category": expenses.Category,
    "review": expenses.ReviewMark,
    "capability": capabilities.Kind,
    "event": tasks.TaskEvent,
    "verdict": decisions.Outcome,
    "lob_origin": lobs.Origin,
    "campaign": campaigns.CampaignStatus,
    "session": sessions.SessionStatus,
    "emotion": sessions.Emotion,
    "finding": findings.FindingKind,
    "beat": beats.Verdict,
}


def fields_of(text):
    return {field for _, field, _, _ in Formatter().parse(text) if field}


def test_the_templates_texts_and_the_translations_are_the_same_set():
    env = environment("en")
    trees = (env.parse(env.loader.get_source(env, name)[0]) for name in env.list_templates())
    calls = (call for tree in trees for call in extract_from_ast(tree, ["_"], babel_style=False))

    assert {texts[0] for _, _, texts in calls} == set(CHINESE)


def test_a_translation_has_the_fields_of_its_original():
    assert [text for text, zh in CHINESE.items() if fields_of(text) != fields_of(zh)] == []


@pytest.mark.parametrize("kind", CODES)
def test_every_code_has_a_name(kind):
    assert set(TERMS[kind]) >= set(get_args(CODES[kind]))


def test_every_section_has_a_name():
    assert set(TERMS["section"]) == set(SECTIONS)
