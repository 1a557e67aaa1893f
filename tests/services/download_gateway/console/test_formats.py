from decimal import Decimal

import pytest
from pydantic_core import to_jsonable_python

from counterfoil_contracts.i18n import Text
from download_gateway.console.rendering import environment


@pytest.mark.parametrize(
    ("amount", "shown"),
    [("1200", "1,200.00"), ("71.1", "71.10"), ("12.345", "12.345"), ("33.333333", "33.33")],
)
def test_money_keeps_a_dinars_third_decimal(amount, shown):
    assert environment("en").filters["money"](Decimal(amount)) == shown


@pytest.mark.parametrize(
    "expression",
    [
        "text",
        "stored",
        "[text]|join",
        "[{'label': text}]|map(attribute='label')|join",
        "text|truncate(20)",
        "{'title': text}|xmlattr",
        "{'answer': [stored]}|plain",
        "ui.field('', 'name', text, placeholder=text)",
    ],
)
def test_a_text_is_translated_and_escaped_wherever_a_template_puts_it(expression):
    text = Text("Line {number}", number="<b>")
    template = environment("zh").from_string("{{ " + expression + " }}")

    html = template.render(text=text, stored=to_jsonable_python(text))

    assert "第 &lt;b&gt; 行" in html
    assert "Line" not in html
