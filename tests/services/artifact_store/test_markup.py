import pytest
from hypothesis import given
from hypothesis import strategies as st

from artifact_store import formats
from artifact_store.inspection import refusal_for
from artifact_store.markup import findings
from artifact_store.markup.check import check
from counterfoil_contracts.envelope import Answer
from counterfoil_runtime.bus import MAX_MESSAGE_BYTES, encode
from tests.services.artifact_store.pages import ACTIVE, ORDINARY, SVG, named


def checked(content, name="page.html"):
    content = content.encode() if isinstance(content, str) else content
    return check(content, frozenset(formats.markups(name, content[: formats.HEAD_BYTES])))


@pytest.mark.parametrize("page", ACTIVE, ids=named)
def test_what_runs_or_loads_is_found(page):
    assert page.kind in {found.kind for found in checked(page.content(), page.name).findings}


@pytest.mark.parametrize("page", ORDINARY, ids=named)
def test_an_ordinary_page_has_no_finding(page):
    assert checked(page.content(), page.name).findings == []


def test_each_kind_of_effect_has_a_page():
    assert {page.kind for page in ACTIVE} == findings.REMEDIES.keys() - {"too_complex"}


def test_all_findings_come_at_once_each_with_its_place():
    page = """<link rel="stylesheet" href="fonts.css">
        <main id="sales"><img src="a.png"><button onclick="sort()">a</button>
        <button onclick="sort()">b</button></main>
        <script>draw()</script>"""

    assert [(f.kind, f.line, f.place, f.excerpt, f.count) for f in checked(page).findings] == [
        ("style_sheet", 1, "html > head > link", '<link rel="stylesheet" href="fonts.css">', 1),
        ("resource", 2, "html > body > main#sales > img", '<img src="a.png">', 1),
        ("handler", 2, "html > body > main#sales > button", '<button onclick="sort()">', 2),
        ("script", 4, "html > body > script", "<script>draw()", 1),
    ]


@pytest.mark.parametrize("character", ["图", "😀", "\x01"], ids=["3 bytes", "4 bytes", "6 in JSON"])
def test_thousands_of_findings_are_all_counted_and_fit_into_one_message(character):
    filler = character * 500
    images = "".join(f'<img id="{filler}" src="{n}{filler}">' for n in range(2000))
    others = "<iframe></iframe><script></script><object></object><form><base><a ping=a onclick=a>"

    found = checked(f'<div id="{filler}">{images}{others}').findings

    assert sum(f.count for f in found) == 2007
    assert "frame" in {f.kind for f in found}
    assert len(encode(Answer(problem=refusal_for(found).problem()))) < MAX_MESSAGE_BYTES * 0.9


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("page.html", "<div>" * 511),
        ("page.html", "<template>" * 600),
        ("drawing.svg", SVG % ("<g>" * 512 + "</g>" * 512)),
    ],
    ids=["elements", "templates", "svg"],
)
def test_nesting_deeper_than_512_is_too_complex(name, content):
    assert [found.kind for found in checked(content, name).findings] == ["too_complex"]


def test_one_node_more_than_the_limit_is_too_complex(monkeypatch):
    monkeypatch.setattr(findings, "MAX_NODES", 103)

    assert checked("<p>text" * 100).findings == []
    assert [found.kind for found in checked("<p>text" * 101).findings] == ["too_complex"]


@pytest.mark.parametrize(
    "name",
    [
        "a.HTM",
        "a.html. ",
        "a.html\u200b",
        "a.ｈｔｍｌ",
        "a.txt.html",
        "a",
        "a.png",
        "a.xls",
        "../a",
    ],
)
def test_a_name_does_not_hide_a_page(name):
    assert [f.kind for f in checked("\n <html><script>a=1</script>", name).findings] == ["script"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("source.txt", "<script>a=1</script>"),
        ("feed.xml", '<rss xmlns:a="urn:a"><link href="x" rel="stylesheet"/><object/></rss>'),
        ("unfinished.xml", "<RES_DETAIL><G_RESERVATION>"),
        ("photo.png", b"\x89PNG<script>"),
    ],
)
def test_what_no_browser_renders_is_not_checked_as_a_page(name, content):
    assert checked(content, name).findings == []


@pytest.mark.parametrize(
    ("content", "charset"),
    [
        ("<p>收入".encode(), "utf-8"),
        ("<meta charset=GB2312><p>收入".encode("gbk"), "gbk"),
        (b'<meta http-equiv=content-type content="text/html;charset=big5">', "big5"),
        ("<!-- <meta charset=gbk> --><p>收入".encode(), "utf-8"),
        ("<meta charset=gbk><p>收入".encode("utf-8-sig"), "utf-8"),
        ("<meta charset=utf-16><p>收入".encode(), "utf-8"),
        ("\ufeff<p>收入".encode("utf-16be"), "utf-16be"),
        ("<p>收入".encode("gbk"), None),
    ],
)
def test_a_page_is_served_with_the_charset_that_it_was_read_in(content, charset):
    assert checked(content).charset == charset


_PIECES = '<svg> <style> </style> <template> <select> <![CDATA[ <p style=" url( \\ \0 \x81 & > <!--'


@given(st.lists(st.sampled_from(_PIECES.split()) | st.text(max_size=3), max_size=12))
def test_any_bytes_are_checked_and_a_script_before_them_is_found(pieces):
    tail = "".join(pieces).encode("latin-1", "replace")

    assert "script" in {f.kind for f in checked(b"<script>a</script>" + tail).findings}
    assert checked(b"<svg><script>a</script>" + tail, "drawing.svg").findings
