import asyncio
import shutil
import time
from itertools import pairwise

import pytest
import sqlalchemy as sa
from nats.js.api import AckPolicy, ConsumerConfig

from counterfoil_contracts.envelope import Envelope
from counterfoil_contracts.operations import ListParked, ReplayParked
from counterfoil_contracts.refusals import TimedOut
from counterfoil_runtime import listener
from counterfoil_runtime.subjects import consumer_of, stream_of
from counterfoil_runtime.tables import outbox, tasks
from counterfoil_runtime.telemetry import span, trace_id
from tests.runtime.shop.contracts import BOOKS, SHOP, Sell, Sold
from tests.support.waiting import soon

pytestmark = pytest.mark.long


class ImpatientSell(Sell):
    def patience(self):
        return 2

    @classmethod
    def subject(cls, owner, sender):
        return Sell.subject(owner, sender)


async def published(shop, item):
    """The event's number in the stream, once the stream has acknowledged it."""
    return await shop.ledger.value(
        sa.select(outbox.c.stream_seq).where(outbox.c.envelope.contains(item))
    )


async def parked(market, text):
    page = await market.ask(ListParked(service=BOOKS))
    return [found for found in page.items if text in found.error or text == found.trace_id]


async def test_an_event_is_published_without_waiting_for_the_sweep(market, item):
    shop = await market.start(SHOP, sweep_seconds=3600)
    books = await market.start(BOOKS)

    await market.ask(Sell(item=item))

    await soon(lambda: market.count(books, item))
    assert await soon(lambda: published(shop, item))


async def test_a_process_killed_between_commit_and_publish_loses_nothing(market, item):
    books = await market.start(BOOKS)
    async with market.dying_shop("before publishing"):
        with pytest.raises(TimedOut):
            await market.ask(ImpatientSell(item=item))
    assert await market.count(books, item) == 0

    shop = await market.start(SHOP)

    await soon(lambda: market.count(books, item))
    assert await market.count(shop, item) == 1


async def test_a_failed_event_comes_again_after_growing_delays_in_the_same_trace(market, item):
    await market.start(SHOP)
    books = await market.start(BOOKS, retry_seconds=0.1)
    market.script.failing["book", item] = 3

    with span("a sale"):
        trace = trace_id()
        await market.ask(Sell(item=item))

    await soon(lambda: market.count(books, item))
    times, traces = zip(*market.script.began["book", item], strict=True)
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert all(gap >= least for gap, least in zip(gaps, (0.09, 0.18, 0.36), strict=True))
    assert set(traces) == {trace}


async def test_a_poison_event_is_parked_holds_up_no_other_and_can_be_replayed(market, item):
    await market.start(SHOP)
    books = await market.start(BOOKS)
    market.script.failing["book", item] = listener.TRIES
    gate = market.script.close_gate("book", item)

    with span("a sale"):
        trace = trace_id()
        await market.ask(Sell(item=item))
    await market.ask(Sell(item=f"next {item}"))
    await soon(lambda: market.count(books, f"next {item}"))
    gate.set()

    [poison] = await soon(lambda: parked(market, trace))
    assert poison.error == "Sold: RuntimeError: the till is jammed"
    assert await market.count(books, item) == 0

    await market.ask(ReplayParked(service=BOOKS, parked_id=poison.id))
    assert await soon(lambda: market.count(books, item)) == 1
    assert not await parked(market, trace)


async def test_a_plugin_that_hangs_and_fails_holds_up_and_undoes_nothing(market, item):
    market.script.with_plugin.add(BOOKS)
    await market.start(SHOP)
    books = await market.start(BOOKS, retry_seconds=0.01)
    market.script.failing["points", item] = listener.TRIES
    gate = market.script.close_gate("points", item)

    with span("a sale"):
        trace = trace_id()
        await market.ask(Sell(item=item))
    await soon(lambda: market.count(books, item))
    gate.set()
    [failed] = await soon(lambda: parked(market, trace))
    assert await market.count(books, f"points for {item}") == 0

    await market.ask(ReplayParked(service=BOOKS, parked_id=failed.id))
    assert await soon(lambda: market.count(books, f"points for {item}")) == 1
    assert await market.count(books, item) == 1


async def test_an_event_that_the_inbox_has_is_not_given_to_a_plugin(market, item):
    shop = await market.start(SHOP)
    async with market.replica(BOOKS) as earlier:
        await market.ask(Sell(item=item))
        await soon(lambda: market.count(earlier, item))
    market.script.with_plugin.add(BOOKS)
    books = await market.start(BOOKS)
    sent = sa.select(outbox.c.envelope).where(outbox.c.envelope.contains(item))

    repeat = Envelope.model_validate_json(await shop.ledger.value(sent))
    await market.replicas[books].listeners[Sold.subject()].handle(repeat)

    queued = sa.select(tasks.c.id).where(sa.cast(tasks.c.body, sa.Text).contains(item))
    assert await books.ledger.values(queued) == []
    assert await market.count(books, f"points for {item}") == 0


async def test_an_event_that_cannot_be_read_is_parked_at_once(market):
    await market.start(SHOP)
    await market.start(BOOKS, retry_seconds=3600)
    connection, _ = await market.raw_connection(SHOP)

    await connection.jetstream().publish(Sold.subject(), b"\xff\0 not JSON")

    assert await soon(lambda: parked(market, "ValidationError"))


async def test_no_more_events_are_fetched_than_can_be_worked_on(market, item):
    await market.start(SHOP)
    books = await market.start(BOOKS)
    gate = market.script.close_gate("book", item)
    for _ in range(listener.AT_ONCE + 5):
        await market.ask(Sell(item=item))

    await soon(lambda: len(market.script.began["book", item]) >= listener.AT_ONCE)
    await asyncio.sleep(0.3)
    assert len(market.script.began["book", item]) == listener.AT_ONCE

    gate.set()

    async def all_booked():
        return await market.count(books, item) == listener.AT_ONCE + 5

    await soon(all_booked)


async def test_changed_settings_reach_a_consumer_that_exists(market, item):
    await market.start(SHOP)
    connection, _ = await market.raw_connection(BOOKS)
    name = consumer_of(BOOKS, Sold)
    stale = ConsumerConfig(
        name=name,
        durable_name=name,
        filter_subject=Sold.subject(),
        ack_policy=AckPolicy.EXPLICIT,
        max_ack_pending=1,
    )
    await connection.jetstream().add_consumer(stream_of(SHOP), stale)
    gate = market.script.close_gate("book", item)

    await market.start(BOOKS)
    for _ in range(2):
        await market.ask(Sell(item=item))

    await soon(lambda: len(market.script.began["book", item]) == 2)
    gate.set()


async def test_deleting_jetstreams_store_loses_nothing(market, item):
    shop = await market.start(SHOP)
    async with market.replica(BOOKS) as books:
        await market.ask(Sell(item=f"heard {item}"))
        await soon(lambda: market.count(books, f"heard {item}"))
    await market.ask(Sell(item=f"unheard {item}"))
    await soon(lambda: published(shop, f"unheard {item}"))

    await market.restart("nats", lambda: shutil.rmtree(market.servers.home.path / "data/nats"))
    books = await market.start(BOOKS)

    await soon(lambda: market.count(books, f"unheard {item}"))
    assert await market.count(books, f"heard {item}") == 1


async def test_a_running_listener_survives_the_loss_of_its_consumer(market, item):
    await market.start(SHOP)
    books = await market.start(BOOKS)

    await market.restart("nats", lambda: shutil.rmtree(market.servers.home.path / "data/nats"))
    await soon(lambda: market.answers(SHOP))
    await market.ask(Sell(item=item))

    await soon(lambda: market.count(books, item))


async def test_a_lost_tail_is_found_even_when_new_events_have_taken_its_numbers(
    market, item, tmp_path
):
    store = market.servers.home.path / "data/nats"
    async with market.replica(SHOP) as shop:
        await market.ask(Sell(item=f"kept {item}"))
        await soon(lambda: published(shop, f"kept {item}"))
        shutil.copytree(store, tmp_path / "earlier")
        await market.ask(Sell(item=f"lost {item}"))
        lost_seq = await soon(lambda: published(shop, f"lost {item}"))

    def roll_back():
        shutil.rmtree(store)
        shutil.copytree(tmp_path / "earlier", store)

    await market.restart("nats", roll_back)
    connection, _ = await market.raw_connection(SHOP)
    kept = await connection.jetstream().get_msg(stream_of(SHOP), lost_seq - 1)
    for _ in range(3):
        await connection.jetstream().publish(kept.subject, kept.data)

    await market.start(SHOP)
    books = await market.start(BOOKS)
    assert await soon(lambda: market.count(books, f"lost {item}")) == 1


async def test_a_complete_stream_is_left_alone(market, item, caplog):
    shop = await market.start(SHOP)
    await market.ask(Sell(item=item))
    await soon(lambda: published(shop, item))
    publisher = market.replicas[shop].outbox
    await soon(publisher._stream_is_complete)
    caplog.clear()

    await market.restart("nats")
    await soon(lambda: market.answers(SHOP))
    await publisher._sweep()

    assert "lost events" not in caplog.text


async def test_reconnects_never_run_out_and_waiting_for_them_does_not_spin(market, monkeypatch):
    books = await market.start(BOOKS)
    assert books.bus._broker.connection.options["max_reconnect_attempts"] == -1
    await market.start(SHOP)
    steps = []
    loop = market.replicas[books].listeners[Sold.subject()].loop
    step = loop._step

    async def counted():
        steps.append(time.monotonic())
        return await step()

    monkeypatch.setattr(loop, "_step", counted)
    began = time.monotonic()
    await market.restart("nats")
    await soon(lambda: market.answers(BOOKS))

    assert len(steps) <= 5 + (time.monotonic() - began) / books.settings.sweep_seconds
