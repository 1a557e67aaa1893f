"""An answer in the console, in a terminal and in a chat client. Only the runtime makes markup."""

from itertools import dropwhile

import lxml.html
import pytest
from markdown_it import MarkdownIt

from counterfoil.cli.answers import show_answer
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.i18n.tables import split_at
from counterfoil_contracts.orchestrator.runs import Result
from download_gateway.chat.markdown import Markdown
from download_gateway.console.rendering import environment

MARKDOWN = Markdown("https://office.test")
TYPED = [
    "a | b",
    "<img src=x onerror=alert(1)>",
    "![a](https://other.test/a.png)",
    r"\[a](//other.test) `code` <https://other.test>",
    "**bold** _it_ snake_case 2*3*4 3~5 or 6~8 &amp;",
    "# heading",
    "---",
]
WORDS = """The **total** is 2*3*4.
| Channel | Revenue |
|---|--:|
| **携程** | 1,200.50 |
| a \\| b | 30 |
That is all."""


def result_of(statement, words=None):
    answer = Text("{a}\n\n{b}", a=statement, b=words) if words else statement
    return Result(answer=answer, model_words=words, tables=tuple(answer.tables("en")))


def in_the_console(result):
    html = environment("en").get_template("assistant/result.html").render(result=result)
    return lxml.html.fromstring(f"<div>{html}</div>")


def in_a_client(markdown):
    html = MarkdownIt().enable(["table", "strikethrough"]).render(markdown)
    return lxml.html.fromstring(f"<div>{html}</div>")


def cells(tree):
    return [cell.text_content() for cell in tree.iter("td")]


@pytest.mark.parametrize("typed", TYPED)
def test_what_a_user_typed_stays_text_in_prose_and_in_a_cell(typed):
    result = result_of(Text.lines(["Note", typed, Text.table(["Note"], [[typed]])]))

    client = in_a_client(MARKDOWN.text(split_at(result.statement, result.tables)))

    for tree in (in_the_console(result), client):
        assert cells(tree) == [typed]
        assert tree.find("p").text_content() == f"Note\n{typed}"
        assert not tree.xpath("//a | //img")


@pytest.mark.parametrize("words", [*TYPED, "[a]: https://other.test\n\n[a]", "```\nx\n```<b>"])
def test_a_models_words_make_no_link_image_or_html(words):
    console = in_the_console(result_of(Text("Nothing was changed."), words))
    client = in_a_client(MARKDOWN.quotation(words))

    assert [child.tag for child in client] == ["blockquote"]
    for tree in (console, client):
        assert not tree.xpath("//a | //img | //b")


def test_only_the_gateways_own_addresses_become_links_in_a_client():
    text = "Open /console/claims/7, not https://other.test/console/a or www.other.test。"

    tree = in_a_client(MARKDOWN.text([text]))

    assert tree.xpath("//a/@href") == ["https://office.test/console/claims/7"]
    assert tree.xpath("//code/text()") == ["https://other.test/console/a", "www.other.test"]


def test_the_line_after_a_list_is_no_part_of_it():
    tree = in_a_client(MARKDOWN.text(["Claims:\n- one\n- two\nTotal: 2"]))

    assert [child.tag for child in tree] == ["p", "ul", "p"]


def test_the_console_marks_a_models_words_after_the_statement():
    statement, figure = in_the_console(result_of(Text("Nothing was changed."), WORDS))

    assert statement.text == "Nothing was changed."
    assert figure.findtext("figcaption") == "In the words of the language model"
    assert cells(figure) == ["携程", "1,200.50", "a | b", "30"]
    assert [p.text_content() for p in figure.iter("p")] == ["The total is 2*3*4.", "That is all."]


def test_a_terminal_gets_aligned_tables_and_a_mark_on_each_line_of_the_models(capsys, monkeypatch):
    table = Text.table(["Name", "Sum"], [["携程旅行", "1,200"], ["[b]x", "5"]], plain="Two rows")
    show_answer(result_of(table, WORDS))
    assert capsys.readouterr().out.startswith("Two rows"), "a pipe gets the answer's own lines"
    monkeypatch.setenv("TTY_COMPATIBLE", "1")

    show_answer(result_of(table, WORDS))

    lines = [line.rstrip() for line in capsys.readouterr().out.splitlines()]
    assert lines[2:4] == ["携程旅行   1,200", "[b]x           5"]
    _, *quoted = dropwhile(lambda line: "language model" not in line, lines)
    assert all(line.startswith("│") for line in quoted)
    assert "│ | 携程    | 1,200.50 |" in quoted
