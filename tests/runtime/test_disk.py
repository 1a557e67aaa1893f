"""Work that fails because the disk is full is not parked."""

import pytest
import sqlalchemy as sa

from counterfoil_contracts.i18n import render_all
from counterfoil_contracts.operations import CheckHealth
from counterfoil_contracts.refusals import Unavailable
from counterfoil_runtime import disk, listener
from counterfoil_runtime.tables import tasks
from tests.runtime.shop.contracts import BOOKS, SHOP, PlaceOrder, Sell
from tests.support.waiting import soon

pytestmark = pytest.mark.long


@pytest.fixture
def data(tmp_path, monkeypatch):
    """A folder whose disk counts as full for as long as it exists."""
    monkeypatch.setattr(disk, "_LEAST_FREE_BYTES", 2**80)
    return tmp_path / "data"


async def test_leased_work_keeps_its_tries_until_there_is_room(market, item, data):
    shop = await market.start(SHOP, data_folder=data)
    market.script.failing["fulfil", item] = 3
    gate = market.script.close_gate("fulfil", item)
    await market.ask(PlaceOrder(item=item))
    await soon(lambda: market.script.began["fulfil", item])

    data.mkdir()
    gate.set()
    untried = sa.select(tasks.c.id).where(tasks.c.body["item"].astext == item, tasks.c.tries == 0)
    await soon(lambda: shop.ledger.value(untried))
    data.rmdir()

    await soon(lambda: market.count(shop, f"fulfilled {item}"))


async def test_the_health_check_names_a_full_disk_in_the_readers_language(market, data):
    data.mkdir()
    await market.start(SHOP, data_folder=data)

    with pytest.raises(Unavailable, match="disk is full") as refused:
        await market.ask(CheckHealth(service=SHOP))
    assert render_all(refused.value.members["faults"], "zh") == ["服务器的磁盘已满。"]


async def test_an_event_is_tried_until_there_is_room(market, item, data):
    data.mkdir()
    await market.start(SHOP)
    books = await market.start(BOOKS, data_folder=data)
    market.script.failing["book", item] = listener.TRIES

    await market.ask(Sell(item=item))

    assert await soon(lambda: market.count(books, item)) == 1
