from datetime import date
from decimal import Decimal
from unittest.mock import Mock

import cn2an
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skills.expenses.narration import topics
from skills.expenses.narration.parser import MAX_CHARACTERS, parse_expenses
from tests.benchmarks.expense_sentences import SHIPPED, cases, outcome

THURSDAY = date(2026, 3, 12)


def parsed(text, home="CNY"):
    (only,) = parse_expenses(text, THURSDAY, home)
    return only


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_no_labelled_sentence_is_silently_wrong_and_few_get_a_needless_question(path):
    outcomes = {case["text"]: outcome(case)[0] for case in cases(path)}
    assert [text for text, result in outcomes.items() if result == "wrong"] == []
    assert list(outcomes.values()).count("right") >= 0.95 * len(outcomes)


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("Hotel yesterday, 2 nights at $150", "300"),
        ("昨天买了3张50元的票", "150"),
        ("昨天午饭人均50，3个人", "150"),
        ("昨天打了两次车，分别是30和45", "75"),
        ("昨天吃饭300，用了50的券", "250"),
        ("Two $15 taxi rides yesterday", None),
        ("Dinner yesterday $100 plus 20% tip", None),
        ("Dinner yesterday $100 before tax", None),
        ("昨天吃饭300打八折", None),
        ("昨天给了师傅100，找了我32", None),
        ("Lunch at 12 yesterday", None),
        ("Dinner yesterday for 8", None),
        ("Laptop yesterday $1.5M", None),
        ("Gum yesterday $.99", None),
        ("昨天打车 1 200 元", None),
        ("Taxi yesterday 1O5 dollars", None),
        ("Taxi yesterday $30 twice", None),
        ("昨天打车两次都是30", None),
        ("昨天午饭25理发40", "65"),
        ("yesterday taxi 30 haircut 20", "50"),
        ("昨天买了个充电器65W", None),
        ("Taxi yesterday $30 at most", "30"),
        ("昨天打车在60和70元之间", None),
    ],
)
def test_a_figure_that_is_not_the_total_is_never_taken_for_it(text, offered):
    amount = parsed(text).amount
    assert amount.value is None
    assert offered is None or Decimal(offered) in amount.options


@pytest.mark.parametrize("text", ["地铁4公交2", "早餐4晚饭2", "打车去程4回程2", "tram 4 tea 2"])
def test_a_list_without_commas_loses_no_expense(text):
    assert [one.amount.value for one in parse_expenses(text, THURSDAY, "CNY")] == [4, 2]


@pytest.mark.parametrize(
    "text",
    [
        "since Monday",
        "the day before last Friday",
        "上周五的第二天",
        "on 03/02/2026",
        "2月30日",
        "明天",
        "4 feb 25",
        "on the second Monday of February",
        "29 February",
    ],
)
def test_a_day_that_is_not_plainly_one_past_day_is_asked_for(text):
    day = parsed(f"{text} taxi $30").date
    assert day.value is None
    assert day.doubt


@pytest.mark.parametrize(
    ("text", "home", "currency", "options"),
    [
        ("Taxi $30", "CNY", "USD", ()),
        ("Taxi $30", "SGD", "SGD", ()),
        ("Taxi ¥2,400 in Tokyo", "CNY", None, ("CNY", "JPY")),
        ("去东京的机票¥2400", "CNY", "CNY", ()),
        ("Dinner 500 kr", "CNY", None, ("SEK", "NOK", "DKK", "ISK")),
        ("Dinner 500 kr", "NOK", "NOK", ()),
    ],
)
def test_a_shared_currency_sign_is_read_by_the_company_and_the_place(text, home, currency, options):
    slot = parsed(text, home).currency
    assert (slot.value, slot.options) == (currency, options)


@pytest.mark.parametrize(
    ("text", "day", "amount"),
    [
        ("Thursday taxi $30", 12, 30),
        ("4 mar 60 eur taxi", 4, 60),
        ("taxi March 5 USD 30", 5, 30),
        ("taxi 5 March 2020 yuan", 5, 2020),
        ("hotel 3-5 March 420", 3, 420),
        ("hotel 12 March 3 to 5", 3, 12),
        ("hotel March 7-11, $420", 7, 420),
        ("昨天在7-11买水5元", 11, 5),
        ("昨天7-eleven 12", 11, 12),
        ("昨天住宿1711元", 11, 1711),
        ("taxi35 yesterday", 11, 35),
        ("打车35三月五号", 5, 35),
    ],
)
def test_a_day_and_an_amount_side_by_side_keep_their_own_numbers(text, day, amount):
    expense = parsed(text)
    assert (expense.date.value, expense.amount.value) == (date(2026, 3, day), amount)


@pytest.mark.parametrize("marks", [("1. ", "\n2. "), ("1、", " 2、"), ("(1)", "；(2)"), ("", "\n")])
def test_the_numbers_of_a_list_are_no_amounts(marks):
    text = f"{marks[0]}3月2日 打车 35{marks[1]}3月3日 午饭 48"
    lines = [
        (x.date.value.day, x.category.value, x.amount.value)
        for x in parse_expenses(text, THURSDAY, "CNY")
    ]
    assert lines == [(2, "taxi", 35), (3, "meals", 48)]


@given(st.integers(1, 999_999), st.sampled_from(["low", "up"]))
def test_any_sum_in_chinese_numerals_is_read(yuan, style):
    assert parsed(f"昨天打车花了{cn2an.an2cn(yuan, style)}元").amount.value == yuan


@given(st.decimals("0.01", "999999.99", places=2), st.dates(date(2025, 3, 13), THURSDAY))
def test_any_sum_and_day_in_digits_are_read(amount, day):
    for text in (
        f"Taxi on {day:%b} {day.day}, ${amount:,}",
        f"{day.month}月{day.day}日打车{amount}元",
    ):
        assert (parsed(text).amount.value, parsed(text).date.value) == (amount, day)


PIECES = "昨天 上周 三 十 百 万 点 块 毛 零 号 月 廿 0 1 31 2026 . , / - $ € k % x a and twenty point half grand May Friday ago weeks each 打车 一共 不是 rate"  # noqa: E501


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n"]), max_size=14).map("".join))
def test_whatever_is_typed_gives_only_positive_sums_and_past_days(text):
    for one in parse_expenses(text, THURSDAY, "CNY"):
        assert one.amount.value is None or one.amount.value > 0
        assert one.date.value is None or one.date.value <= THURSDAY


def test_a_message_too_long_to_read_whole_gives_no_amount():
    assert parsed("昨天打车35元。" + "很远。" * MAX_CHARACTERS).amount.value is None


@pytest.mark.parametrize("piece", ["400.50, ", "total $1, "])
def test_a_message_full_of_figures_is_not_divided_anew_for_each(monkeypatch, piece):
    category_of = Mock(wraps=topics.category_of)
    monkeypatch.setattr(topics, "category_of", category_of)

    parse_expenses(piece * 40, THURSDAY, "CNY")

    assert category_of.call_count < 20 * 40
