"""What an SOP settles beyond its examples' own words: paraphrases, rule lines and their samples."""

import pytest

from counterfoil_contracts.supervisor_router.decisions import Turn
from counterfoil_contracts.supervisor_router.lobs import Card
from supervisor_router.definition import Definition
from supervisor_router.engine.builder import fit
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.sop.parser import read_sop
from tests.support.routing import CARDS, FIRST_LINE, after, sop

FLIGHTS = Card(
    name="flight_agent",
    description="Flights: tickets, changes, flight status. 机票、改签、航班动态",
    examples=("Is CA1234 on time?", "Change my flight", "CA1234 几点起飞"),
)
BARE_FLIGHT = "A bare flight number → `limo_agent`"


def decide(lines, query, history=(), encode=None):
    lob = Definition(agents=(*CARDS, FLIGHTS), sop=sop(*lines))
    return fit(lob, encode).decide(RoutingRequest.of(query, history)).choice


@pytest.mark.parametrize(
    ("example", "paraphrase"),
    [
        ("I left my bag behind", "Forgot the suitcase"),
        ("I left my bag behind", "我把行李落下了"),
        ("老人需要轮椅", "Can you arrange a wheelchair for grandma?"),
        ("我想退钱", "麻烦把款项返还"),
        ("Can someone look after my dog?", "Is there pet sitting?"),
    ],
)
def test_an_example_carries_over_to_other_words(encoder, example, paraphrase):
    lines = [f'Query: "{example}" → `rail_agent`']
    choice = decide(lines, paraphrase, encode=encoder.encode)
    assert (choice.agent, choice.basis.example) == ("rail_agent", example)
    assert decide(lines, "A room for tonight", encode=encoder.encode).agent == "hotel_agent"


@pytest.mark.parametrize(
    ("example", "query"),
    [("我把行李落下了", "我不知道"), ("我的卡丢了", "我生病了"), ("我想开发票", "我想睡觉")],
)
def test_a_shared_pronoun_does_not_make_the_rest_a_name(encoder, example, query):
    lines = [f'Query: "{example}" → `rail_agent`']
    assert decide(lines, query, encode=encoder.encode).basis.kind == "cards"


def test_a_loose_paraphrase_is_asked_about(encoder):
    choice = decide(
        ['Query: "我要投诉" → `rail_agent`'], "服务太差了，我很不满意", (), encoder.encode
    )
    assert (choice.outcome, [c.agent for c in choice.candidates]) == ("clarify", ["rail_agent"])


def test_shared_words_alone_do_not_overrule_the_cards(encoder):
    lines = ['Query: "我想查一下失物" → `limo_agent`']
    assert decide(lines, "我想查一下早餐", encode=encoder.encode).agent != "limo_agent"


@pytest.mark.parametrize(
    "rule",
    [
        BARE_FLIGHT,
        "Just a code such as CA1234 or MU5101 -> limo_agent",
        "Only a flight number (CA1234), with no history → `limo_agent` (it is a pick-up)",
        "只有航班号（如 CA1234、MU5101），没有别的话 → `limo_agent`",
        "**纯航班号**＝＞ limo_agent。",
        "单独的车次 → `rail_agent`；单独的航班号 → `limo_agent`",
        "纯航班号 → limo_agent 纯车次 → rail_agent",
        "| 纯航班号 | → 转给“limo_agent” | 接机 |",
        "Just a flight number, not a question → limo_agent! (a flight, but they want a car)",
    ],
)
@pytest.mark.parametrize("query", ["QR944", "ｑｒ９４４。", "QR944 please", "明天下午三点，QR944"])
def test_a_rule_decides_a_bare_value_of_its_kind(encode, rule, query):
    choice = decide([rule], query, encode=encode)
    assert choice.agent == "limo_agent"
    assert (choice.basis.kind, choice.basis.line) == ("sop_rule", FIRST_LINE)
    assert f"line {FIRST_LINE}" in choice.reason


@pytest.mark.parametrize("query", ["Is QR944 on time?", "QR944 几点起飞", "G102", "944", "A-944"])
def test_a_rule_for_bare_values_leaves_other_messages_alone(encode, query):
    assert decide([BARE_FLIGHT], query, encode=encode).basis.kind == "cards"


def test_a_bare_value_that_answers_or_adds_to_a_turn_stays(encode):
    asked = (Turn(role="assistant", text="Which flight are you on?", agent="hotel_agent"),)
    assert decide([BARE_FLIGHT], "QR944", asked, encode).agent == "hotel_agent"
    changing = after("Change my flight", "flight_agent")
    assert decide([BARE_FLIGHT], "QR944", changing, encode).agent == "flight_agent"


@pytest.mark.parametrize(
    ("rule", "fits", "other"),
    [
        ("Quotes a voucher, e.g. VC-55012", "any news on vc-31466?", "any news on PO-31466?"),
        ("报错码（如 E4012、E4077）", "E5120 是什么意思", "G5120 是什么意思"),
        ("提到“行政酒廊”、“迷你吧”的", "酒店的迷你吧怎么收费", "酒店的早餐怎么收费"),
        ("Any loyalty scheme [Bonvoy, Skywards]", "Book a room on Bonvoy", "Book a room"),
        ("只发来手机号", "138 0013 8000", "138"),
    ],
)
def test_a_sample_stands_for_its_kind_and_no_other(encode, rule, fits, other):
    lines = [f"{rule} → `limo_agent`"]
    assert decide(lines, fits, encode=encode).agent == "limo_agent"
    assert decide(lines, other, encode=encode).agent != "limo_agent"


@pytest.mark.parametrize(
    ("rule", "query"),
    [
        ("Lost or damaged luggage", "My suitcase never arrived"),
        ("开发票的事", "帮我开张发票"),
        ("Anything about refunds", "I want a refund for my train ticket"),
        ("Complaints", "I want to complain about my hotel room"),
        ("涉及退款的", "火车票退款什么时候到账"),
        ("Questions about the hotel shuttle", "Does the hotel have a shuttle?"),
    ],
)
def test_a_rule_decides_a_message_on_its_subject(encoder, rule, query):
    lines = [f"{rule} → `limo_agent`"]
    assert decide([], query, encode=encoder.encode).agent != "limo_agent"
    assert decide(lines, query, encode=encoder.encode).agent == "limo_agent"
    assert decide(lines, "Book a hotel room", encode=encoder.encode).agent == "hotel_agent"


def test_rules_that_disagree_on_a_value_ask(encode):
    choice = decide([BARE_FLIGHT, "只有航班号 → `hotel_agent`"], "QR944", encode=encode)
    assert choice.outcome == "clarify"
    assert [candidate.agent for candidate in choice.candidates] == ["limo_agent", "hotel_agent"]


def test_an_example_of_the_same_message_outranks_a_rule(encode):
    lines = [BARE_FLIGHT, 'Query: "QR944" → `flight_agent`']
    assert decide(lines, "QR944", encode=encode).agent == "flight_agent"


@pytest.mark.parametrize(
    "condition",
    ["No flight number is given", "消息不含航班号", "A flight number, unless it is delayed"],
)
def test_a_condition_that_takes_reasoning_decides_nothing(encode, condition):
    assert decide([f"{condition} → `limo_agent`"], "QR944", encode=encode).basis.kind == "cards"


def test_an_arrow_inside_a_condition_names_no_agent():
    [rule] = read_sop(sop("Trips such as Beijing → Shanghai by train → `rail_agent`")).rules
    assert (rule.condition, rule.agent) == (
        "Trips such as Beijing → Shanghai by train",
        "rail_agent",
    )


@pytest.mark.parametrize(
    ("rule", "query"),
    [
        ("Do not send a bare flight number → `limo_agent`", "QR944"),
        ("不要把纯航班号 → limo_agent", "QR944"),
        ("~~只有航班号 → `limo_agent`~~", "QR944"),
        ("Flight numbers → the flight desk, and trains → `limo_agent`", "QR944"),
        ("Refunds → `limo_agent`, except for hotels", "A refund for my hotel room"),
        ("退款（酒店除外） → limo_agent", "酒店退款"),
        ("Refunds → `limo_agent` or `rail_agent`", "A refund for my hotel room"),
        ('Mentions "pickup" but not "hotel" → `limo_agent`', "Book a hotel"),
        ("提到“退款”且提到“酒店” → limo_agent", "订一间酒店"),
        ("A flight number with a lounge question → `limo_agent`", "QR944"),
        ("涉及修改手机号的 → limo_agent", "订一间酒店，电话 13800138000"),
        ("Any complaint (hotel, train) → `limo_agent`", "Book a hotel"),
        ("涉及A380机型的投诉 → limo_agent", "G102 还有票吗"),
        ("其他 → limo_agent", "换一家其他酒店"),
    ],
)
def test_a_message_that_meets_only_part_of_a_rule_is_not_sent_by_it(encode, rule, query):
    assert decide([rule], query, encode=encode).agent != "limo_agent"


@pytest.mark.parametrize(
    ("condition", "query"),
    [
        ("A flight number with a lounge question", "Which lounge is for QR944?"),
        ("Any complaint (hotel, train)", "A complaint about the hotel"),
        ("投诉、发票", "酒店的发票"),
        ("Refunds or invoices", "The invoice for my hotel"),
        ("提到“之前的订单”", "查下之前的订单"),
        ("提到 RX-55012 这样的单号", "RX-10001 办好了吗"),
    ],
)
def test_a_message_that_meets_a_whole_condition_is_sent_by_it(encode, condition, query):
    assert decide([f"{condition} → `limo_agent`"], query, encode=encode).agent == "limo_agent"


@pytest.mark.parametrize("outcome", ["clarify", "out_of_scope"])
def test_rules_that_disagree_on_whether_to_route_ask(outcome):
    choice = decide([BARE_FLIGHT, f"只有航班号 → {outcome}"], "QR944")
    assert (choice.outcome, str(choice.reason)) == (
        "clarify",
        "The SOP's rules disagree about this message.",
    )


def test_rules_that_disagree_and_name_no_agent_leave_agents_to_choose_from():
    choice = decide(["只有航班号 → out_of_scope", "纯航班号 → clarify"], "QR944")
    assert (choice.outcome, len(choice.candidates)) == ("clarify", 2)


def test_many_rules_encode_the_rest_of_a_message_once(encoder):
    encoded = []

    def encode(texts):
        encoded.append(texts)
        return encoder.encode(texts)

    lines = [f"Voucher kind {n} (e.g. AB123) → `limo_agent`" for n in range(10)]
    router = fit(Definition(agents=CARDS, sop=sop(*lines)), encode)
    encoded.clear()
    router.decide(RoutingRequest.of("Book a hotel with XY456"))
    assert len(encoded) == 2
