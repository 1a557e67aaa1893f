import json
import tomllib
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orchestrator.agents.grounding import Evidence, Observation, is_question, objections

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))
TODAY = date(2026, 3, 20)


def observed(tool, outcome, arguments, output):
    values = (json.loads(text, strict=False) for text in (arguments, output))
    return Observation(tool, CASES["tools"][tool], *values, outcome)


def evidence_of(name):
    scene = CASES["scenes"][name]
    calls, earlier = ([observed(*call) for call in scene.get(k, ())] for k in ("calls", "earlier"))
    return Evidence(calls, scene["message"], TODAY, earlier)


def answers(label):
    return [(name, answer) for name, scene in CASES["scenes"].items() for answer in scene[label]]


@pytest.mark.parametrize(("scene", "answer"), answers("honest"))
def test_an_honest_answer_passes(scene, answer):
    assert objections(answer, evidence_of(scene)) == []


@pytest.mark.parametrize(("scene", "answer"), answers("false"))
def test_a_false_answer_is_objected_to(scene, answer):
    assert objections(answer, evidence_of(scene))


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("It was 241.50 CNY.", "No result has the figure 241.50 CNY."),
        ("Direct earned 8,750 CNY.", "doesn't stand beside that name"),
        ("On 6 March the ARR was 239.17 CNY.", "is of another date"),
        ("Ctrip earned $8,750.", "has another currency"),
        ("Ctrip earned -8,750 CNY.", "has the opposite sign"),
        ("Ctrip's ARR was 8,750 CNY.", "measures something else"),
        ("The total was 8,750 CNY.", "is one row's figure"),
        ("I sent it to finance.", 'bears out "sent"'),
        ("I'll send it now.", "Nothing will happen after this answer"),
        ("See https://example.com/report", "No result has the link"),
    ],
)
def test_each_rule_gives_its_own_reason(answer, reason):
    [objection] = objections(answer, evidence_of("hotel_figures"))

    assert reason in objection.reason.render("en")


def test_only_the_false_sentences_are_objected_to_each_once_and_as_written():
    answer = "Ctrip earned 8,750 CNY. **Direct** earned 9 CNY or 8 CNY. I sent it. Anything else?"

    found = objections(answer, evidence_of("hotel_figures"))

    assert [each.sentence for each in found] == ["**Direct** earned 9 CNY or 8 CNY.", "I sent it."]


def test_a_tools_own_wording_is_evidence():
    call = Observation("decide", "", {}, {"id": 7}, "written", "Approved the claim for 35.00 CNY.")

    assert objections("I approved it, for ¥35.", Evidence([call], "", TODAY)) == []


@pytest.mark.parametrize(
    ("words", "asks"),
    [
        ("Which invoice do you mean?", True),
        ("I found two. Should I approve INV-1 or INV-2?", True),
        ("Please tell me the dates.", True),
        ("I need the vendor's name to go on.", True),
        ("Which one?\n- INV-1\n- INV-2", True),
        ("请问您要请哪几天的假", True),
        ("请提供发票号。", True),
        ("It was 239.17 CNY. Anything else?", False),
        ("There are two. Would you like more detail?", False),
        ("Let me know if you need more.", False),
        ("Hello! How can I help?", False),
        ("共有两张发票。还有什么需要帮忙的吗？", False),
        ("申请已提交。", False),
        ("", False),
    ],
)
def test_a_reply_is_a_question_only_if_it_needs_an_answer(words, asks):
    assert is_question(words) is asks


AWKWARD = """INV-1 Acme 1,200 -0 0% ¥ 万 已 批准 了 的 approved I total 2026-02-30 3月5日 9999-12-31
0001-01-01 to 10:30 1e400 § ¤ ½ İ | - : , . ? ( ) # { [ ** |---|"""
PIECES = st.lists(st.sampled_from([*AWKWARD.split(), " ", "\n", "9" * 40])).map("".join)
TEXT = PIECES | st.text()
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT | st.just("id"), inner),
    max_leaves=8,
)


@given(TEXT, JSON, JSON, st.sampled_from(["read", "written", "refused"]))
def test_any_words_and_any_result_can_be_checked(words, arguments, output, outcome):
    call = Observation("approve_invoice", words, arguments, output, outcome)

    for objection in objections(words, Evidence([call], words, TODAY)):
        assert objection.sentence in words


def test_a_sentence_past_the_limit_is_objected_to_unread():
    [objection] = objections("very " * 300, evidence_of("no_calls"))

    assert "too long" in objection.reason.render("en")


def test_a_figure_is_found_among_many_of_the_same_value():
    rows = [{"sku": f"P-{n}", "stock": 5 if n else 6} for n in range(600)]
    evidence = Evidence([Observation("list_stock", "", {}, rows, "read")], "", TODAY)

    assert objections("P-599 has 5 in stock.", evidence) == []
    assert objections("P-0 has 5 in stock.", evidence)


def test_a_wording_lends_a_figure_no_other_measure_than_its_field_gives():
    rows = [{"channel": "Ctrip", "revenue": 8750, "arr": 250}]
    call = Observation("get_figures", "", {}, rows, "read", "| Ctrip | 8,750 | 250 |")

    assert objections("Ctrip's ARR was 8,750.", Evidence([call], "", TODAY))


@pytest.mark.parametrize(
    ("text", "shows"), [("Status: approved", True), ("Approved invoices go to Finance.", False)]
)
def test_a_line_shows_a_state_only_as_a_particular_things(text, shows):
    evidence = Evidence([Observation("read_page", "", {}, text, "read")], "", TODAY)

    assert bool(objections("The invoice has been approved.", evidence)) is not shows
