from decimal import Decimal

import pytest

from download_gateway.console.rendering import environment


@pytest.mark.parametrize(
    ("amount", "shown"),
    [("1200", "1,200.00"), ("71.1", "71.10"), ("12.345", "12.345"), ("33.333333", "33.33")],
)
def test_money_keeps_a_dinars_third_decimal(amount, shown):
    assert environment("en").filters["money"](Decimal(amount)) == shown
