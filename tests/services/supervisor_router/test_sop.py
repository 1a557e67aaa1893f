"""Parsing SOPs as people type them, and their errors and warnings."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic_core import to_json

from counterfoil_contracts.envelope import MAX_MESSAGE_BYTES
from counterfoil_contracts.supervisor_router.sops import InvalidSop, sop_text
from supervisor_router.definition import Definition
from supervisor_router.engine.builder import fit
from supervisor_router.sop.parser import read_sop
from supervisor_router.sop.review import review
from tests.support.routing import CARDS, FIRST_LINE, sop

CLEAN = """\
# Routing SOP
## [GLOBAL_RULES]
1. **Context first**: a message that adds to the last one stays with its agent.
## [CONFLICT_RESOLUTION]
### 场景1: 车次号 (Limo vs Rail)
- **判定逻辑**：
  - 只提到车次并要求安排 → `limo_agent`
- **Few-Shot Examples**:
  - Query: "G102 到站后来接我" → `limo_agent` (用车)
  - Query: "到虹桥" (History: "帮我叫辆车") → `limo_agent`
  - Query: "G102 还有票吗" (No History) → `rail_agent`
"""
TYPED = {
    "clean": CLEAN,
    "typed arrows": CLEAN.replace("→", "->"),
    "curly quotes": CLEAN.replace(': "', ": “").replace('"', "”"),
    "full width": CLEAN.replace(": ", "：").translate(str.maketrans("()[]", "（）【】")),
    "flat lists": CLEAN.replace("  - ", "- "),
    "no bullets": CLEAN.replace("  - ", ""),
    "deep indents": CLEAN.replace("  - ", "\t\t* "),
    "no backticks": CLEAN.replace("`", ""),
    "bold labels": CLEAN.replace("Query:", "**Query**:"),
    "no space after a hash": CLEAN.replace("# ", "#"),
    "escaped by an editor": CLEAN.replace("[", r"\[").replace("L_R", r"L\_R"),
    "from Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
}


def warnings(text, has_model=False):
    definition = Definition(agents=CARDS, sop=text)
    found = review(definition, fit(definition, None), has_model=has_model)
    return [(warning.code, warning.line) for warning in found]


@pytest.mark.parametrize("way", TYPED)
def test_an_sop_reads_the_same_however_it_is_typed(way):
    outline = read_sop(TYPED[way])
    assert [(e.query, e.history, e.agent, e.line) for e in outline.examples] == [
        ("G102 到站后来接我", None, "limo_agent", 9),
        ("到虹桥", ("帮我叫辆车",), "limo_agent", 10),
        ("G102 还有票吗", (), "rail_agent", 11),
    ]
    assert all("车次号" in example.scene for example in outline.examples)
    assert "Context first" in outline.sections["GLOBAL_RULES"]
    assert warnings(TYPED[way], has_model=True) == []


def test_a_query_may_hold_quotes_brackets_and_arrows():
    query = """it's the "Grand" (east) -> airport"""
    [example] = read_sop(sop(f'Query: "{query}" → `limo_agent`')).examples
    assert (example.query, example.agent) == (query, "limo_agent")


def test_an_example_in_a_comment_is_switched_off():
    assert read_sop(CLEAN + '<!--\n- Query: "old" → `limo_agent`\n-->').examples[-1].line == 11


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CLEAN.replace("## [GLOBAL_RULES]", "Rules"), 4, "[GLOBAL_RULES] is missing"),
        (CLEAN.partition("## [CONFLICT")[0], 3, "[CONFLICT_RESOLUTION] is missing"),
        (CLEAN + "## [AGENT_RULES]\n", 12, "[AGENT_RULES] is not supported"),
        (CLEAN + "## [GLOBAL_RULES]\n", 12, "already began on line 2"),
        ("", 1, "is missing"),
    ],
)
def test_an_error_gives_its_line(text, line, cause):
    with pytest.raises(InvalidSop) as refused:
        read_sop(text)
    assert refused.value.members["line"] == line
    assert cause in refused.value.detail


def test_another_encoding_is_named_as_the_cause():
    with pytest.raises(InvalidSop, match="line 5: this is not UTF-8"):
        sop_text(CLEAN.encode("gbk"))


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ('Query: "by boat" → `ferry_agent`', ["unknown_agent"]),
        ('Query: "To Hongqiao!" → `rail_agent`', ["contradiction", "replay_failed"]),
        ('Query: "to Pudong" goes to limo_agent', ["unread_example"]),
        ('"to Pudong" → `limo_agent`', ["unread_example"]),
        ("Anything about a stay → `hotel_agent`", []),
        ("Anything about boats → ferry_agent", ["unknown_agent"]),
        ("A stay of more than 5 nights → `hotel_agent`", ["needs_model"]),
        ("没有提到车次 → `rail_agent`", ["needs_model"]),
        ("A bare train number → the car agent", ["needs_model"]),
        ("退款 → rail_agent（酒店除外）", ["needs_model"]),
        ("所有消息 → rail_agent", ["needs_model"]),
        ("流程：下单 → 支付 → 出票", ["needs_model"]),
        ("提到“之前的订单” → rail_agent", []),
        ("Scene 2: what a train number looks like", ["features_only"]),
    ],
)
def test_a_likely_mistake_is_a_warning_on_its_line(line, codes):
    text = sop('Query: "to Hongqiao" → `limo_agent`', line)
    assert warnings(text) == [(code, FIRST_LINE + 1) for code in codes]


def test_prose_rules_need_a_model():
    assert warnings(CLEAN) == [("needs_model", 3)]


def test_a_missing_section_or_sop_can_be_a_mere_warning():
    assert warnings("## [CONFLICT_RESOLUTION]") == [("missing_section", None)]
    assert warnings(None) == [("no_sop", None)]


@given(st.lists(st.sampled_from([*CLEAN.splitlines(), "```", "<!--", "-->"]) | st.text()))
def test_any_text_is_read_or_refused_and_an_example_keeps_its_line(lines):
    text = "\n".join(lines).replace("\r", "")
    with suppress(InvalidSop):
        for example in read_sop(text).examples:
            assert example.query in text.split("\n")[example.line - 1]


def test_the_longest_warnings_are_capped_and_fit_into_one_message():
    lines = [f'Query: "by boat" → `{"船" * 900}`', *['Query: "by boat" → `rail_agent`'] * 200]
    definition = Definition(agents=CARDS, sop=sop(*lines))

    found = review(definition, fit(definition, None), has_model=False)

    assert found[-1].detail == "There are 151 more warnings."
    assert len(to_json(found)) < MAX_MESSAGE_BYTES / 8
