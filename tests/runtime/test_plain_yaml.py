import re

import pytest
import yaml

from counterfoil_runtime import plain_yaml


def explanation(text):
    with pytest.raises(yaml.YAMLError) as raised:
        plain_yaml.load(text)
    return plain_yaml.explain(raised.value)


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("a:\n\t- b", "Line 2, column 1", "not with tabs"),
        ("a: [*BB]", "Line 1, column 5", "begins with *"),
        ("a: @b", "Line 1, column 4", "special character"),
        ('a: "b\\c"', "Line 1, column 4", "backslash"),
        ('a: "b\nc: d\n', "Line 1, column 4", "quotation mark"),
        ("a: [b\nc: d", "Line 2, column 2", "closing bracket"),
        ("a: {b: c\nd: e", "Line 2, column 2", "closing brace"),
        ("a: [", "Line 1, column 5", "is missing"),
        ("a: b\nc\nd: e", "Line 2, column 1", "needs a colon"),
        ("a: b: c", "Line 1, column 5", "with a colon in quotes"),
        ("a:\n  - b\n c: d", "Line 3, column 2", "indentation"),
        ("a: b\n---\nc: d", "Line 2, column 1", "one document"),
        ("[a]: b", "Line 1, column 1", "plain text"),
        ("a: b\nA: c", "Line 2, column 1", "twice"),
        ("a：b\n\nc: d".encode(), "Line 3, column 2", "Line 1 has a fullwidth colon"),
        ("a: 直销".encode("gbk"), "This is not YAML", "UTF-8"),
    ],
)
def test_an_error_is_explained_with_its_place_in_both_languages(text, place, cause):
    explained = explanation(text)

    assert explained.startswith(place)
    assert cause in explained
    assert not re.search("[a-z]{3}", explained.render("zh"))
