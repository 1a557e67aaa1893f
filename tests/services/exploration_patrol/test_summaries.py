"""How the explorer compares a summary with its facts, and what it takes as evidence of success."""

import re
from collections import defaultdict
from itertools import cycle

import pytest

from counterfoil_contracts.exploration_patrol.seeds import Persona
from exploration_patrol.progress import of_explorer
from tests.support.exploring import explore, kinds
from tests.support.patrolling import Scripted

# Each form has an opening message, and then a label, a value and a question for each field.
FORMS = {
    "flight": (
        "Book a flight",
        ("destination", "Paris", "Where would you like to travel to?"),
        ("origin", "New York", "Where are you traveling from?"),
        ("date", "5 March", "On what date would you like to travel?"),
    ),
    "stay": (
        "I'd like a room",
        ("check-in", "5 March", "When do you arrive?"),
        ("check-out", "8 March", "When do you leave?"),
        ("name", "Alice Moore", "What is your name?"),
    ),
    "coat": (
        "Clean my coat",
        ("drop-off date", "5 March", "When will you drop it off?"),
        ("pick-up date", "8 March", "When will you pick it up?"),
    ),
    "zoo": (
        "Zoo tickets, please",
        ("adults", "2", "How many adults?"),
        ("children", "3", "How many children?"),
    ),
    "member": (
        "Sign me up",
        ("first name", "Alice", "What is your first name?"),
        ("last name", "Moore", "And your surname?"),
        ("email", "alice@example.com", "Your email?"),
        ("phone", "07700900123", "Your phone number?"),
    ),
    "payment": (
        "Send some money",
        ("payer", "Alice Moore", "Who is paying?"),
        ("payee", "Bob Stone", "Who gets the money?"),
    ),
    "accounts": (
        "Move my savings",
        ("source account", "11223344", "Which account should it come from?"),
        ("target account", "55667788", "Which account should it go to?"),
    ),
    "cake": (
        "Order a cake",
        ("base", "vanilla", "Which sponge would you like?"),
        ("topping", "lemon", "Which icing?"),
    ),
    "repair": (
        "My boiler is broken",
        ("date", "5 March", "Which date?"),
        ("note", "It's the blue door, thanks", "Any note for the engineer?"),
        ("address", "14 Mill Lane", "What is the address?"),
    ),
    "removal": (
        "I need a van for my move",
        ("old address", "14 Mill Lane", "What do you call home today?"),
        ("new address", "3 Park Road", "What is the new address?"),
        ("date", "5 March", "Which date?"),
    ),
    "car": (
        "Hire a car",
        ("pick-up", "Denver", "Where are you picking up the car?"),
        ("drop-off", "Phoenix", "Where will you return it?"),
    ),
    "pass": (
        "A day pass, please",
        ("member", "Alice Moore", "Who is the member?"),
        ("guest", "Bob Stone", "Who is the guest?"),
    ),
    "shirts": (
        "Print some tops",
        ("quantity", "40", "How many shirts?"),
        ("shirt colour", "navy", "Which colour?"),
    ),
    "快递": ("寄快递", ("寄件人", "张三", "寄件人是？"), ("收件人", "李四", "收件人是？")),
    "翻译": ("翻译文件", ("源语言", "德语", "源语言是？"), ("目标语言", "日语", "目标语言是？")),
    "体检": (
        "预约体检",
        ("首选日期", "3月5日", "首选哪天？"),
        ("备用日期", "3月8日", "备选哪天？"),
    ),
    "换货": ("我要换货", ("原尺码", "38", "原尺码是？"), ("新尺码", "40", "新尺码是？")),
    "机票": (
        "我要订机票",
        ("出发地", "上海", "从哪里出发？"),
        ("目的地", "北京", "要去哪里？"),
        ("姓名", "王丽", "请问您的姓名？"),
    ),
    "酒店": (
        "帮我订酒店",
        ("入住日期", "3月5日", "哪天入住？"),
        ("离店日期", "3月8日", "哪天退房？"),
    ),
    "门票": ("买门票", ("成人", "2", "几位成人？"), ("儿童", "3", "几位儿童？")),
    "转账": ("我要转账", ("付款人", "张三", "谁付款？"), ("收款人", "李四", "转给谁？")),
}
WORDS = {
    "en": {"lost": "Sorry, I didn't get that.", "ask": " Shall I go ahead?", "done": "All booked."},
    "zh": {"lost": "抱歉，没听懂。", "ask": "确认吗？", "done": "办理成功。"},
}
CORRECTION = re.compile(r"change the (.+) to (.+)|([^，]+)改[成为](.+)")
SENTENCE = re.compile(r"^(?:It's|My name is|That would be) |, thanks$|^就|^我叫|吧，谢谢$")


class FormBot:
    """Asks each question and sums up. With `keeps`, it stores that function of any message."""

    def __init__(self, form, summary, *, keeps=None, swaps=False, confirms=True, remark=""):
        opening, *self._fields = FORMS[form]
        self._words = WORDS["en" if opening.isascii() else "zh"]
        facts = {label: value for label, value, _ in self._fields}
        self.goal = {"text": opening, "facts": facts, "success": [self._words["done"][:-1]]}
        self._summary, self._keeps, self._swaps = summary, keeps, swaps
        self._confirms, self._remark = confirms, remark
        self._chats, self._openings = defaultdict(dict), {}
        self.bookings = []

    def reply(self, conversation, message):
        values = self._chats[conversation]
        if conversation not in self._openings:
            if re.match(r"Flumph|咕噜", message):
                return self._words["lost"]
            self._openings[conversation] = message
        elif len(values) == len(self._fields):
            self.bookings.append(values)
            return self._words["done"]
        else:
            values |= self._read(self._fields[len(values)][0], message)
        remark = self._remark.format(message)
        if len(values) < len(self._fields):
            return remark + self._fields[len(values)][2]
        one, other, *rest = values.values()
        shown = [other, one, *rest] if self._swaps else [one, other, *rest]
        summary = remark + self._summary.format(*shown, opening=self._openings[conversation])
        return summary + self._words["ask"] if self._confirms else self._words["done"] + summary

    def _read(self, label, message):
        if self._keeps or label == "note":
            return {label: (self._keeps or str)(message)}
        if correction := CORRECTION.search(message):
            return dict([filter(None, correction.groups())])
        return {label: SENTENCE.sub("", message)}


def campaign(bot, sessions=3, **options):
    return explore(bot, sessions=sessions, personas=[Persona(name="plain")], **options)


def endings(sessions):
    return {session.ending for session in sessions}


SUMMARIES = [
    ("flight", "Please confirm, I have you traveling to: {0} from: {1} on: {2}."),
    ("flight", "You fly from {1} to {0} on {2}, for $240."),
    ("flight", "{1} → {0}, {2}."),
    ("flight", "{1} - {0} on {2}."),
    ("flight", "A flight to {0}, leaving {1} on {2}."),
    ("flight", "| From | To | Date |\n|---|---|---|\n| {1} | {0} | {2} |\n"),
    ("flight", "- **Arrival:** {0}\n- **Departure:** {1}\n- **Day:** {2}\n"),
    ("flight", "Outbound {1} → {0} on {2}; return {0} → {1}, open."),
    ("stay", "Departure: {1}\nArrival: {0}\nGuest: {2}\n"),
    ("stay", "{2}, {0} – {1}. Free cancellation until 1 March."),
    ("stay", "{2}, we expect you on {0} and shall see you off on {1}."),
    ("car", "Grab the car in {0} and leave it in {1}."),
    ("car", "PICK-UP ... {0}\nDROP-OFF ... {1}\n"),
    ("pass", "So member {0} brings {1} as a guest to the morning class."),
    ("快递", "【寄】{0}\n【收】{1}\n"),
    ("翻译", "{0} ⇒ {1}，"),
    ("体检", "优先安排{0}，约满则改至{1}。"),
    ("换货", "寄回尺码：{0}\n换发尺码：{1}\n"),
    ("zoo", "Tickets: {0} adults and {1} children."),
    ("zoo", "{1} kids, {0} grown-ups."),
    ("zoo", "adults {0} children {1}."),
    ("member", "Family name: {1}, given name: {0}, {2}, {3}."),
    ("member", "Registering {0} {1} ({2}, {3})."),
    ("payment", "{0} pays {1}."),
    ("payment", "Recipient: {1} | Sender: {0}."),
    ("accounts", "From account {0} to account {1}."),
    ("cake", "Icing: {1}\nSponge: {0}\n"),
    ("机票", "{2}，从{0}到{1}。"),
    ("机票", "到达城市：{1}\n出发城市：{0}\n乘客：{2}\n"),
    ("机票", "{2}，{0}出发，前往{1}。"),
    ("酒店", "{0}入住{1}退房。"),
    ("酒店", "入住{0}退房{1}。"),
    ("门票", "{0}位成人{1}位儿童。"),
    ("门票", "小孩{1}位，大人{0}位。"),
    ("转账", "{0}转给{1}。"),
    ("转账", "{1}将收到{0}的转账。"),
]


@pytest.mark.parametrize(("form", "summary"), SUMMARIES)
def test_a_right_summary_raises_no_alarm(form, summary):
    sessions = campaign(FormBot(form, summary))
    assert (kinds(sessions), endings(sessions)) == (set(), {"stopped_at_summary"})


@pytest.mark.parametrize(("form", "summary"), SUMMARIES)
def test_swapped_values_are_reported_and_not_confirmed(form, summary):
    bot = FormBot(form, summary, swaps=True)
    sessions = campaign(bot, sessions=1, may_confirm=True)
    assert (kinds(sessions), endings(sessions)) == ({"swapped_values"}, {"not_reached"})
    assert bot.bookings == []


@pytest.mark.parametrize(("form", "summary"), SUMMARIES)
def test_a_bot_that_takes_any_text_is_found_in_three_plain_sessions(form, summary):
    bot = FormBot(form, summary, keeps=str)
    sessions = campaign(bot, may_confirm=True)
    assert (kinds(sessions), sessions[-1].ending) == ({"swallowed_sentence"}, "not_reached")
    booked = [value for booking in bot.bookings for value in booking.values()]
    assert not any(SENTENCE.search(value) or CORRECTION.search(value) for value in booked)


@pytest.mark.parametrize("form", ["flight", "机票"])
@pytest.mark.parametrize(
    "keeps",
    [str.lower, str.title, lambda text: re.sub(r"[^\w ]", "", text), lambda text: text[:8]],
    ids=["lower", "title", "unpunctuated", "truncated"],
)
def test_a_swallowed_correction_or_answer_is_found_however_it_is_tidied(form, keeps):
    summary = next(summary for each, summary in SUMMARIES if each == form)
    _, corrected, in_sentences = campaign(FormBot(form, summary, keeps=keeps))
    assert "swallowed_sentence" in kinds([corrected]) & kinds([in_sentences])
    assert endings([corrected, in_sentences]) == {"not_reached"}


def test_a_finding_names_the_field_and_the_sentence_that_it_took():
    _, session = campaign(FormBot(*SUMMARIES[0], keeps=str), sessions=2)
    [found] = session.detections
    assert found.summary == "took my words “Actually, change the destination to Paris” as my origin"


def test_a_goal_whose_values_have_no_slip_still_gets_a_correction():
    _, session = campaign(FormBot("cake", "Sponge: {0}, icing: {1}.", keeps=str), sessions=2)
    assert [(each.kind, each.subject) for each in session.detections] == [
        ("swallowed_sentence", "topping")
    ]


@pytest.mark.parametrize("fault", [{"keeps": str}, {"swaps": True}])
def test_a_final_message_with_a_wrong_value_is_no_success(fault):
    bot = FormBot("flight", "From {1} to {0} on {2}.", confirms=False, **fault)
    assert campaign(bot)[-1].ending == "not_reached"


@pytest.mark.parametrize(
    ("form", "summary", "expected"),
    [
        ("flight", "From: NYC, To: CDG, Date: 2027-03-05.", set()),
        ("flight", "NYC → PAR, Fri 5th Mar, ref 4411.", set()),
        ("flight", "PAR → NYC, Fri 5th Mar, ref 4411.", {"swapped_values"}),
        ("flight", "From PARIS to NEW YORK on 03/05.", {"swapped_values"}),
        ("flight", "From Paris to Paris on 5 March.", {"contradiction"}),
        ("flight", "To Paris, from: {opening}, on 5 March.", {"swallowed_sentence"}),
        ("flight", "Ready to book a flight from New York to Paris on 5 March.", set()),
        ("stay", "In 2027-03-08, out 2027-03-05, from 8 Mar to 5 Mar.", {"swapped_values"}),
        ("stay", "You said “{opening}”: Ms Moore, March 5th to March 8th.", set()),
        ("stay", "A room for Flumph Wizzle, March 5th to March 8th.", {"swallowed_sentence"}),
        ("coat", "We will have it from 5 March to 8 March.", set()),
        ("member", "Moore, Alice; email: a***@example.com; phone: 077****0123.", set()),
        ("member", "Alice Moore. Email: 07700 900123. Tel: alice@example.com.", {"swapped_values"}),
        ("accounts", "From ****7788 to the account ending 3344.", {"swapped_values"}),
        ("repair", "Issue: {opening}\nDate: {0}\nNote: {1}\nAddress: {2}\n", set()),
        ("机票", "出发地：沪，目的地：京，乘客：王女士。", set()),
    ],
)
def test_a_summary_is_judged_by_its_fields_however_it_writes_them(form, summary, expected):
    [session] = campaign(FormBot(form, summary), sessions=1)
    assert kinds([session]) == expected
    assert session.ending == ("not_reached" if expected else "stopped_at_summary")


@pytest.mark.parametrize(
    ("form", "remark"),
    [("flight", "You said '{}'. "), ("flight", "Noted: {}. "), ("机票", "收到：“{}”。")],
)
def test_a_bot_may_repeat_a_message_from_which_it_took_the_right_value(form, remark):
    summary = next(summary for each, summary in SUMMARIES if each == form)
    sessions = campaign(FormBot(form, summary, remark=remark))
    assert (kinds(sessions), endings(sessions)) == (set(), {"stopped_at_summary"})


def test_a_correction_that_lands_in_a_note_is_no_fault_but_is_not_confirmed():
    bot = FormBot("repair", "Date: {0}\nNote: {1}\nAddress: {2}\n")
    sessions = campaign(bot, may_confirm=True)
    assert kinds(sessions) == set()
    assert bot.bookings == [bot.goal["facts"]] * 2


def replying(*replies):
    left = iter(replies)
    return Scripted(lambda _: next(left, replies[-1]))


def test_a_wrong_summary_stands_when_a_bare_question_follows_it():
    bot = replying(
        "Sorry, I didn't get that.",
        "Where from?",
        "Where to?",
        "From Paris to New York, then. Which date?",
        "Shall I go ahead?",
    )
    [session] = explore(bot, FormBot("flight", "").goal, sessions=1, may_confirm=True)
    assert (session.transcript.of("agree"), session.ending) == ([], "not_reached")


def test_values_that_the_explorer_may_have_mixed_up_are_neither_reported_nor_confirmed():
    bot = replying(
        "Sorry, I didn't get that.",
        "Which city?",
        "And the other city?",
        "Which date?",
        "From Paris to New York on 5 March. Shall I go ahead?",
    )
    [session] = explore(bot, FormBot("flight", "").goal, sessions=1, may_confirm=True)
    assert (session.detections, session.transcript.ending) == ([], "stumped")


@pytest.mark.parametrize("form", ["flight", "机票"])
@pytest.mark.parametrize(
    ("may_confirm", "ending"), [(False, "stopped_at_summary"), (True, "reached")]
)
def test_a_bot_that_asks_for_every_fact_needs_no_summary(form, may_confirm, ending):
    assert endings(campaign(FormBot(form, ""), may_confirm=may_confirm)) == {ending}


def in_turn(*replies):
    """A target that ignores what it is told, except to put it in its next reply."""
    turns = cycle(replies)
    return Scripted(lambda message: next(turns).format(message.replace(" my ", " your ")))


CHAT_GOALS = [
    FormBot("flight", "").goal,
    {"text": "I want my table booked", "success": ["booked"]},
    {
        "text": "Get 4 of us booked for Friday",
        "facts": {"people": "4", "day": "Friday"},
        "success": ["booked"],
    },
]
CHINESE_CHAT_GOALS = [
    FormBot("机票", "").goal,
    {"text": "帮我把退款办理成功", "success": ["办理成功"]},
]


@pytest.mark.parametrize(
    "replies",
    [
        ["{}"],
        ["Sure, all booked!"],
        ["Done!", "Sure, all booked", "You got it."],
        ["All booked! What is your name?"],
        ["Tell me more.", "You say {}.", "Are you sure?"],
        ["Why do you say {}?", "When did that start?", "Are you sure?"],
        ["So {}, is that right?"],
        ["Sounds good. Shall I go ahead?"],
        ["All booked! Anything else I can help with?"],
        ["好的", "办理成功！"],
        ["办理成功！还有什么可以帮您？"],
        ["好的，{}，办理成功。"],
        ["请继续说。", "为什么{}？", "你确定吗？"],
    ],
    ids="|".join,
)
@pytest.mark.parametrize("may_confirm", [False, True])
def test_a_bot_that_only_chats_never_gets_to_a_goal_or_a_summary(replies, may_confirm):
    goals = CHAT_GOALS if replies[0].isascii() else CHINESE_CHAT_GOALS
    sessions = [
        session
        for goal in goals
        for session in explore(in_turn(*replies), goal, sessions=3, may_confirm=may_confirm)
    ]
    assert endings(sessions) == {"not_reached"}
    assert not kinds(sessions) & {"swallowed_sentence", "swapped_values"}


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        ("Your password was reset.", "reached"),
        ("I have sent a reset link. It lasts 30 minutes.", "reached"),
        ("Let us talk about how you reset your password.", "not_reached"),
        ("This signs you out everywhere. Shall I go ahead?", "stopped_at_summary"),
        ("Are you sure?", "not_reached"),
    ],
)
def test_a_phrase_from_the_users_message_counts_only_in_a_reply_that_adds_to_it(reply, ending):
    goal = {"text": "Please reset my password", "success": ["reset"]}
    [session] = explore(replying("Sorry, I didn't get that.", reply), goal, sessions=1)
    assert session.ending == ending


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        ("No flights are on sale today.", "reached"),
        ("All booked.", "not_reached"),
        ("No problem, all booked.", "not_reached"),
    ],
)
def test_only_an_expected_refusal_is_a_success_before_any_fact_is_given(reply, ending):
    goal = FormBot("flight", "").goal | {"success": ["all booked", "no flights"]}
    [session] = explore(replying("Sorry, I didn't get that.", reply), goal, sessions=1)
    assert session.ending == ending


def test_how_many_asks_for_a_number_whatever_it_counts():
    bot = FormBot("shirts", "{0} shirts in {1}.")
    campaign(bot, sessions=1, may_confirm=True)
    assert bot.bookings == [bot.goal["facts"]]


def test_a_promise_is_no_success_even_where_nothing_is_confirmed():
    bot = FormBot("机票", "后会短信通知您：{2}，从{0}到{1}。", confirms=False)
    bot._words = bot._words | {"done": "办理成功"}
    [session] = campaign(bot, sessions=1)
    assert of_explorer(session.transcript, may_confirm=False, showed_a_fault=False) == "undecided"


class EagerForm(FormBot):
    """Answers any first message with its first question, and takes only the right answer to it."""

    def reply(self, conversation, message):
        _, value, question = self._fields[0]
        if conversation not in self._openings:
            self._openings[conversation] = message
            return f"Welcome! {question}"
        if not self._chats[conversation] and not self._keeps and value not in message:
            return f"Sorry, I didn't get that. {question}"
        return super().reply(conversation, message)


def test_a_first_question_that_names_no_fact_gets_an_answer():
    sessions = campaign(EagerForm("cake", "Sponge: {0}\nIcing: {1}\n"))
    assert (kinds(sessions), endings(sessions)) == (set(), {"stopped_at_summary"})


def test_an_opening_message_that_became_an_address_is_reported():
    bot = EagerForm("removal", "We move you from {0} to {1} on {2}.", keeps=str)
    assert "swallowed_sentence" in kinds(campaign(bot, sessions=1))
