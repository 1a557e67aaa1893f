import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import pytest

from counterfoil_contracts.refusals import InternalError
from counterfoil_runtime.loops import Loop
from tests.runtime.shop.contracts import BOOKS, SHOP, PlaceOrder, Sell
from tests.support.waiting import soon


async def test_a_command_that_awaits_something_cancelled_is_refused(market, item):
    shop = await market.start(SHOP)
    market.script.abandoned.add(("sell", item))

    with pytest.raises(InternalError):
        await market.ask(Sell(item=item))

    await market.ask(Sell(item=item))
    assert await market.count(shop, item) == 1


async def test_leased_work_that_awaits_something_cancelled_is_tried_again(market, item):
    shop = await market.start(SHOP)
    market.script.abandoned.add(("fulfil", item))

    await market.ask(PlaceOrder(item=item))

    assert await soon(lambda: market.count(shop, f"fulfilled {item}")) == 1
    assert len(market.script.began["fulfil", item]) == 2


async def test_an_event_whose_handler_awaits_something_cancelled_has_failed(market, item, caplog):
    await market.start(SHOP)
    books = await market.start(BOOKS)
    market.script.abandoned.add(("book", item))

    await market.ask(Sell(item=item))

    assert await soon(lambda: market.count(books, item)) == 1
    assert "Sold failed on try 1" in caplog.text


async def test_a_loop_ends_only_when_it_is_cancelled_itself():
    awaited = []

    async def step():
        awaited.append(asyncio.Future())
        await awaited[-1]

    running = asyncio.create_task(Loop(step, 0).run())
    await soon(lambda: awaited)

    awaited[0].cancel()
    await soon(lambda: len(awaited) == 2)
    running.cancel()

    await asyncio.wait([running])
    assert running.cancelled()
    assert len(awaited) == 2


@asynccontextmanager
async def line_that_breaks(url, cuts):
    """A proxy's URL. It hangs up `cuts[text]` turns of the event loop after passing on the text."""
    server = urlsplit(url)

    async def forward(reader, writer, cuts):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
                if text := next((text for text in cuts if text.encode() in data), None):
                    for _ in range(cuts.pop(text)):
                        await asyncio.sleep(0)
                    writer.write_eof()
                    break
        writer.close()

    async def connect(from_client, to_client):
        from_server, to_server = await asyncio.open_connection(server.hostname, server.port)
        await asyncio.gather(
            forward(from_client, to_server, {}), forward(from_server, to_client, cuts)
        )

    async with await asyncio.start_server(connect, "127.0.0.1") as proxy:
        yield url.replace(f":{server.port}", f":{proxy.sockets[0].getsockname()[1]}")


@pytest.mark.long
async def test_a_listener_survives_a_connection_that_ends_just_after_an_event(market, item):
    """With a gap of a few turns, nats-py cancels the fetch that follows the event."""
    await market.start(SHOP)
    url, cuts = market.servers.environment_of(BOOKS)["COUNTERFOIL_NATS_URL"], {}
    async with (
        line_that_breaks(url, cuts) as proxy,
        market.replica(BOOKS, nats_url=proxy, sweep_seconds=5),
    ):
        for gap in range(8):
            cuts[f"{item} {gap}"] = gap
            await market.ask(Sell(item=f"{item} {gap}"))
            await soon(lambda: not cuts)
            await market.ask(Sell(item=item))

            await soon(lambda gap=gap: len(market.script.began["book", item]) > gap)
            await soon(lambda: market.answers(BOOKS))
