import pytest

from arr_ingest.processor.rules_yaml import parse_rules
from counterfoil_contracts.arr_ingest.rule_sets import InvalidRules, rules_text

RULES = "rate_codes: [NO, 010]\nprices:\n  - {rate_code: NO, amount: 515.50}\n"


def test_codes_are_never_booleans_or_numbers():
    assert parse_rules(RULES).rate_codes == ("NO", "010")


@pytest.mark.parametrize(
    "same",
    [
        f"# a comment\n{RULES}",
        "prices: [{amount: '515.5', rate_code: ['NO']}]\nrate_codes:\n- 'NO'\n- \"010\"\n",
        rules_text(b"\xef\xbb\xbf" + RULES.replace("\n", "\r\n").encode()),
    ],
)
def test_the_hash_is_of_the_content(same):
    assert parse_rules(same).sha256() == parse_rules(RULES).sha256()
    assert parse_rules(same).sha256() != parse_rules(RULES.replace("515.50", "515.51")).sha256()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("zero: []\nchanels: []", "Line 2, chanels: unknown key (did you mean channels?)"),
        ("prices:\n  - amount: 1\n  - comission: 0.1", "Line 3, prices[2].comission: unknown key"),
        ("prices:\n  - {commission: 15}", "prices[1].commission: write a percentage such as 18%"),
        (
            "prices:\n  - {commission: 115%}",
            "commission: a commission is at most 100%",
        ),
        ("prices:\n  - {commission: -5%}", "write a percentage"),
        ("prices:\n  - {amount: 1, commission: 0.1}", "not both"),
        ("prices:\n  - {amount: -1}", "prices[1].amount"),
        ("prices:\n  - {amount: NaN}", "prices[1].amount"),
        ("prices:\n  - {from: 01/02/2026}", "prices[1].from"),
        ("prices:\n  - {from: 20260201}", "prices[1].from"),
        ("prices:\n  - {from: 2026-02-01, to: 2026-01-01}", "prices[1].to: the last day is before"),
        (
            "channels: [{name: Ctrip}]\nzero: [{channel: Ctirp}]",
            "no channel Ctirp (did you mean Ctrip?)",
        ),
        ("channels:\n  - companies: [a]", "Line 2, channels[1]: name"),
        ("rate_codes: [A，B]", "ASCII comma"),
        ("rate_codes: []", "Line 1, rate_codes: give at least 1 item"),
        ("rate_codes:", "it has no value"),
        ("rate_codes: [*BB]", "in quotes"),
        ("zero: []\nzero: []", "Line 2: `zero` is given twice"),
        ("channels:\n\t- name: A", "Line 2, column 1: this is not YAML: indent with spaces"),
        (r'zero: [{reason: "room\0703"}]', "Line 1: the value has a control character"),
        ("zero: []\ndefault_channel:\xa0A\nprices: []", "Line 2 has a no-break space"),
        ("default_channel：直销\nprices：[]", "Line 1 has a fullwidth colon"),
        ("zero: []\ndefault_channel：直销\nprices: []", "Line 2 has a fullwidth colon"),
        ("", "A rule set is a mapping"),
        ("zero: &z [*z]", "nested too deeply"),
        ("[" * 5000, "not YAML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_reported_with_its_place(text, expected):
    with pytest.raises(InvalidRules) as refused:
        parse_rules(text)
    assert expected in refused.value.detail


@pytest.mark.parametrize("written", ["18%", "18 %", "１８％", "18.0%", "'18\xa0%'"])
def test_a_percentage_is_the_same_rule_as_its_fraction(written):
    rules = parse_rules(f"prices: [{{commission: {written}}}]")

    assert rules.sha256() == parse_rules("prices: [{commission: 0.18}]").sha256()


def test_another_encoding_is_named():
    with pytest.raises(InvalidRules, match="UTF-8"):
        rules_text("default_channel: 直销".encode("gbk"))
