import json
import pickle
from datetime import date
from decimal import Decimal

import pytest
from pydantic import BaseModel

from counterfoil_contracts.i18n import Text, catalogue, render_all
from counterfoil_contracts.services import SKILL_ENTRY_POINTS

SKILL_CATALOGUE = """
msgid ""
msgstr "Content-Type: text/plain; charset=utf-8\\nLanguage: zh\\n"

msgid "Hello, {name}."
msgstr "你好，{name}。"

msgid "{count} parcel"
msgid_plural "{count} parcels"
msgstr[0] "{count} 个包裹"

msgctxt "parcel status"
msgid "Lost"
msgstr "已丢失"

msgid "Lost"
msgstr "迷路了"

msgid "Sign in"
msgstr "签到"

#, fuzzy
msgid "Unchecked"
msgstr "未校对"

#~ msgid "Retired"
#~ msgstr "已停用"
"""


class Note(BaseModel):
    text: Text


@pytest.fixture(autouse=True)
def installed_skill(tmp_path, monkeypatch):
    files = {
        "parcels/__init__.py": "",
        "parcels/skill.py": "raise AssertionError('reading a catalogue must not import its skill')",
        "parcels/locale/zh.po": SKILL_CATALOGUE,
        "parcels-1.dist-info/METADATA": "Name: parcels\nVersion: 1\n",
        "parcels-1.dist-info/entry_points.txt": f"[{SKILL_ENTRY_POINTS}]\np = parcels.skill:skill",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.syspath_prepend(tmp_path)


@pytest.fixture(autouse=True, scope="module")
def catalogues_read_anew():
    catalogue._translations.cache_clear()
    yield
    catalogue._translations.cache_clear()


def in_both(text):
    return str(text), text.render("zh")


def parcels(count):
    return Text.plural("{count} parcel", "{count} parcels", count=count)


def test_a_skills_catalogue_translates_its_messages():
    assert in_both(Text("Hello, {name}.", name="Li")) == ("Hello, Li.", "你好，Li。")


def test_a_skill_cannot_reword_a_message_of_counterfoils():
    assert Text("Sign in").render("zh") == "登录"


@pytest.mark.parametrize(
    "carry",
    [
        lambda text: Note.model_validate_json(Note(text=text).model_dump_json()).text,
        lambda text: pickle.loads(pickle.dumps(text)),
    ],
    ids=["JSON", "pickle"],
)
def test_a_nested_text_can_be_translated_after_a_round_trip(carry):
    text = Text("Hello, {name}.", name=[parcels(1), parcels(2)])

    assert in_both(carry(text)) == ("Hello, 1 parcel, 2 parcels.", "你好，1 个包裹、2 个包裹。")


@pytest.mark.parametrize(
    ("count", "english"), [(0, "0 parcels"), (1, "1 parcel"), (2, "2 parcels")]
)
def test_the_count_chooses_the_plural_form(count, english):
    assert in_both(parcels(count)) == (english, f"{count} 个包裹")


def test_a_context_chooses_between_translations():
    assert Text.with_context("parcel status", "Lost").render("zh") == "已丢失"
    assert Text("Lost").render("zh") == "迷路了"


def test_numbers_dates_and_lists_are_written_as_the_language_writes_them():
    text = Text(
        "{n:number} {day:date} {x:or}", n=Decimal("3956.50"), day=date(2026, 3, 5), x=[1, 2]
    )

    assert in_both(text) == ("3,956.50 Mar 5, 2026 1 or 2", "3,956.50 2026年3月5日 1或2")


@pytest.mark.parametrize(
    ("join", "english", "chinese"),
    [
        (Text.sentences, "1 parcel Lost", "1 个包裹迷路了"),
        (Text.clauses, "1 parcel; Lost", "1 个包裹；迷路了"),
        (Text.lines, "1 parcel\nLost", "1 个包裹\n迷路了"),
    ],
)
def test_texts_are_joined_as_the_language_joins_them(join, english, chinese):
    assert in_both(join([parcels(1), "", Text("Lost")])) == (english, chinese)


def test_braces_in_a_users_words_stay_text():
    text = Text("Hello, {name}.", name="{other} {name.__class__} {", other="secret")

    assert text.render("zh") == "你好，{other} {name.__class__} {。"


def test_a_stored_plain_string_is_never_translated():
    assert Note.model_validate_json('{"text": "Lost"}').text.render("zh") == "Lost"


def test_a_stored_message_that_the_code_has_dropped_keeps_its_translation():
    assert Text("Retired").render("zh") == "已停用"


@pytest.mark.parametrize("english", ["Unchecked", "Not in any catalogue"])
def test_a_message_without_a_checked_translation_is_english(english):
    assert Text(english).render("zh") == english


def test_render_all_words_the_texts_at_any_depth():
    stored = {"notes": [json.loads(Note(text=parcels(2)).model_dump_json())], "count": 2}

    assert render_all(stored, "zh") == {"notes": [{"text": "2 个包裹"}], "count": 2}


@pytest.mark.parametrize(
    "value",
    [
        {"$msgid": 7},
        {"$msgid": "Lost", "params": []},
        {"$msgid": "{n:number}", "params": {"n": "many"}},
        {"$msgid": "{day:date}", "params": {"day": "soon"}},
    ],
    ids=str,
)
def test_json_that_only_resembles_a_text_is_left_alone(value):
    assert render_all(value, "zh") == value
