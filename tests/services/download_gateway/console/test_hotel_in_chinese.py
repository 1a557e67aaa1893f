"""A Chinese reader learns what is wrong with a file or a rule set, and where, in Chinese."""

import re
from io import BytesIO

import lxml.html
import pytest
from PIL import Image

from tests.support.console import signed_in
from tests.support.opera import DAY, export, row
from tests.support.waiting import eventually

NEEDS_A_PRICE = "channels: [{name: 机组, rate_codes: CREW, require_price: true}]"
ENGLISH = re.compile(r"[A-Za-z][a-z]+ (?!and Forecast)[a-z]{2,}")  # but for OPERA's title


@pytest.fixture
def manager(stack, hotel):
    return stack.user(f"revenue:{hotel}", "upload")


@pytest.fixture
def reader(stack, manager):
    with signed_in(stack.url, manager) as browser:
        browser.headers["Accept-Language"] = "zh-CN"
        yield browser


def chinese_text_of(response):
    text = "\n".join(lxml.html.fromstring(response.text).itertext())
    assert ENGLISH.findall(text) == []
    assert "$msgid" not in text
    return text


def upload(reader, content):
    """The text of the job's page, once the job has ended."""
    page = reader.post("/console/uploads", files={"file": ("a.xml", content)}).headers["location"]
    eventually(lambda: re.search('data-code="(failed|completed)"', reader.get(page).text))
    return chinese_text_of(reader.get(page))


def picture(_):
    Image.new("RGB", (8, 8)).save(file := BytesIO(), "PNG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda xml: xml[:-200], "XML 不完整"),
        (lambda xml: xml.replace(b"</ROOM_NO>", b"</ROOM>", 1), "第 14 行第 "),
        (lambda xml: xml.replace(b"RES_DETAIL", b"GIBYROOM"), "另一种报表 GIBYROOM"),
        (lambda _: b"", "文件是空的"),
        (picture, "不是 XML"),
        (
            lambda xml: xml.replace(b">200<", b">n/a<"),
            "第 2 行（确认号 B）：SHARE_AMOUNT 的值",
        ),
        (lambda xml: xml.replace(b">CNY<", b"><"), "第 1 行（确认号 A）：CURRENCY_CODE 为空"),
        (lambda xml: xml.replace(b">ID2<", b">ID1<"), "RESV_NAME_ID 与第 1 行相同"),
        (lambda xml: xml.replace(b">BAR<", b">CREW<"), "渠道 机组 必须有协议价"),
    ],
)
def test_a_broken_file_is_explained(reader, manager, hotel, spoil, expected):
    manager.client.arr.put_rules(hotel, NEEDS_A_PRICE)
    rows = [
        row("100", CONFIRMATION_NO="A", RESV_NAME_ID="ID1"),
        row("200", CONFIRMATION_NO="B", RESV_NAME_ID="ID2"),
    ]

    assert expected in upload(reader, spoil(export(rows, hotel)))
    assert expected in chinese_text_of(reader.get("/console/uploads"))


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("zero: []\nrate_codes: [A, B\nprices: []", "第 3 行第 7 列：不是有效的 YAML"),
        ("zero: []\nchanels: []", "第 2 行，chanels：没有这个键（是不是 channels？）"),
        ("channels: Ctrip", "第 1 行，channels：应为列表"),
        ("prices:\n  - {from: soon}", "第 2 行，prices[1].from："),
        ("channels:\n  - {name: A, require_price: maybe}", "第 2 行，channels[1].require_price："),
        ("channels:\n  - {origins: A}", "第 2 行，channels[1]：name：此项必填"),
        (
            "prices:\n  - {commission: 115%}",
            "第 2 行，prices[1].commission：佣金最多为 100%",
        ),
        ("prices:\n  - {commission: 15}", "第 2 行，prices[1].commission：请写成百分比"),
        ("rate_codes: []", "第 1 行，rate_codes：请至少填写 1 项"),
        ("channels: []\nchannels: []", "第 2 行：`channels` 出现了两次"),
    ],
)
def test_a_broken_rule_set_is_explained(reader, hotel, rules, expected):
    form = {"action": "put", "property": hotel, "replaces": 0, "text": rules}

    assert expected in chinese_text_of(reader.post("/console/rules", data=form))


def test_a_days_warnings_and_a_failed_trial_are_in_chinese(reader, hotel):
    upload(reader, export([row("0", CONFIRMATION_NO="Z", RATE_CODE="CREW")], hotel))
    form = {"action": "try", "property": hotel, "replaces": 0, "text": NEEDS_A_PRICE}

    day = reader.get(f"/console/days/{hotel}/{DAY}")
    trial = reader.post("/console/rules", data=form | {"trial_property": hotel, "trial_first": DAY})

    assert "1 间售出房间的房价为零：Z。" in chinese_text_of(day)
    assert "第 1 行（确认号 Z）：渠道 机组 必须有协议价" in chinese_text_of(trial)
