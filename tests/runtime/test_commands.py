import asyncio
import json
from datetime import timedelta
from unittest.mock import AsyncMock
from uuid import uuid4

import pytest

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.envelope import MAX_MESSAGE_BYTES, MAX_QUERY_REPLY_BYTES, Envelope
from counterfoil_contracts.refusals import (
    Forbidden,
    IdempotencyKeyReused,
    InternalError,
    InvalidRequest,
    TimedOut,
    TooLarge,
    Unavailable,
)
from counterfoil_contracts.services import GATEWAY
from counterfoil_runtime import heartbeats
from counterfoil_runtime.clock import utc_now
from tests.runtime.shop.contracts import BOOKS, SHOP, GetBrochure, Hold, Sell, SoldOut
from tests.support.waiting import soon


async def test_a_repeated_command_has_one_effect_and_the_same_reply(market, item):
    shop, _, books = [await market.start(name) for name in (SHOP, SHOP, BOOKS)]
    id = uuid4()

    replies = await asyncio.gather(*(market.ask(Sell(item=item), id=id) for _ in range(20)))

    assert len(set(replies)) == 1
    assert await market.ask(Sell(item=item), id=id) == replies[0]
    assert await market.count(shop, item) == 1
    await soon(lambda: market.count(books, item))
    await market.ask(Sell(item=f"after {item}"))
    await soon(lambda: market.count(books, f"after {item}"))
    assert await market.count(books, item) == 1


async def test_a_repeat_gets_its_reply_where_a_new_request_is_refused(market, item):
    await market.start(SHOP)
    id, command = uuid4(), Sell(item=item, only_once=True)
    first = await market.ask(command, id=id)

    assert await market.ask(command, id=id) == first
    with pytest.raises(SoldOut) as refused:
        await market.ask(command)
    assert (refused.value.status, refused.value.members) == (409, {"item": item})


async def test_an_id_is_for_one_request_of_one_account(market, item):
    shop = await market.start(SHOP)
    id = uuid4()
    await market.ask(Sell(item=item), id=id)

    with pytest.raises(IdempotencyKeyReused):
        await market.ask(Sell(item=item, note="another"), id=id)
    await market.ask(Sell(item=item), id=id, actor=Actor(id=uuid4(), name="other", kind="person"))
    assert await market.count(shop, item) == 2


async def test_a_failure_leaves_nothing_and_its_id_can_be_tried_again(market, item):
    shop = await market.start(SHOP)
    market.script.failing["sell", item] = 1
    id = uuid4()

    with pytest.raises(InternalError):
        await market.ask(Sell(item=item), id=id)
    assert await market.count(shop, item) == 0

    await market.ask(Sell(item=item), id=id)
    assert await market.count(shop, item) == 1


async def test_a_slow_step_inside_a_transaction_is_a_bug(market, item, caplog):
    await market.start(SHOP)
    with pytest.raises(InternalError):
        await market.ask(Sell(item=item, note="slow step"))
    assert "S3 is slow" in caplog.text


async def test_text_that_postgres_cannot_store_is_refused(market):
    await market.start(SHOP)
    with pytest.raises(InvalidRequest, match="NUL"):
        await market.ask(Sell(item="a\0b"))


async def test_a_refusal_can_be_worded_in_chinese_after_it_crossed_the_bus(market, item):
    await market.start(SHOP)
    market.script.failing["sell", item] = 1
    with pytest.raises(InternalError) as refused:
        await market.ask(Sell(item=item))
    assert refused.value.detail.render("zh").startswith("系统内部出错。")


async def test_no_responder_means_that_nothing_happened(market, item):
    with pytest.raises(Unavailable, match="shop is not running"):
        await market.ask(Sell(item=item))


async def test_handlers_run_side_by_side(market, item):
    await market.start(SHOP)
    gate = market.script.close_gate("hold", item)

    calls = asyncio.gather(*(market.ask(Hold(item=item)) for _ in range(10)))
    await soon(lambda: len(market.script.began["hold", item]) == 10)
    gate.set()
    await calls


async def test_a_call_is_dropped_at_its_deadline(market, item):
    await market.start(SHOP)
    gate = market.script.close_gate("hold", item)

    with pytest.raises(TimedOut):
        await market.ask(Hold(item=item, seconds=1))
    await market.ask(Hold(item="another"))
    await asyncio.sleep(0.2)
    gate.set()
    await market.ask(Hold(item="another"))

    assert market.script.began["hold", item]
    assert not market.script.began["held", item]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(heartbeats, "HEARTBEAT_SECONDS", 0.1)
    monkeypatch.setattr(heartbeats, "SILENCE_SECONDS", 2)


async def test_a_slow_call_is_waited_for_and_not_sent_again(impatient, market, item):
    await market.start(SHOP)
    asyncio.get_running_loop().call_later(5, market.script.close_gate("hold", item).set)

    await market.ask(Hold(item=item))

    assert len(market.script.began["hold", item]) == 1


async def test_a_survivor_answers_a_call_whose_replica_is_gone(impatient, market, item):
    gate = market.script.close_gate("hold", item)
    async with market.replica(SHOP):
        call = asyncio.create_task(market.ask(Hold(item=item, seconds=3600)))
        await soon(lambda: market.script.began["hold", item])
        await market.start(SHOP)

    await soon(lambda: len(market.script.began["hold", item]) > 1)
    gate.set()
    await call


async def test_a_call_whose_only_replica_is_gone_has_an_unknown_outcome(impatient, market, item):
    market.script.close_gate("hold", item)
    async with market.replica(SHOP):
        call = asyncio.create_task(market.ask(Hold(item=item, seconds=3600)))
        await soon(lambda: market.script.began["hold", item])

    with pytest.raises(TimedOut):
        await call


async def test_a_call_that_arrives_after_its_deadline_is_never_begun(market, item):
    shop = await market.start(SHOP)
    connection, _ = await market.raw_connection(GATEWAY)
    past = utc_now() - timedelta(seconds=1)
    late = Envelope(id=uuid4(), actor=market.admin, deadline=past, body=Sell(item=item))

    with pytest.raises(TimeoutError):
        await connection.request(Sell.subject(SHOP, GATEWAY), late.model_dump_json().encode(), 0.5)
    assert await market.count(shop, item) == 0


@pytest.mark.parametrize("size", [MAX_MESSAGE_BYTES, 1024 * 1024 - 300])
async def test_a_large_message_is_refused_before_the_server_can_hang_up(market, item, size):
    await market.start(SHOP)
    with pytest.raises(TooLarge):
        await market.ask(Sell(item=item, note="x" * size))
    assert await market.ask(Sell(item=item, note="x" * 200_000))


@pytest.mark.parametrize(("repetitive", "staged"), [(True, 0), (False, 1)])
async def test_a_large_reply_to_a_query_arrives_whole_and_leaves_nothing_in_transit(
    market, monkeypatch, repetitive, staged
):
    transit = (await market.start(SHOP)).objects.transit
    monkeypatch.setattr(transit, "put_unverified", put := AsyncMock(wraps=transit.put_unverified))

    brochure = await market.ask(GetBrochure(characters=2_000_000, repetitive=repetitive))

    assert len(brochure.text) == 2_000_000
    assert put.call_count == staged
    for call in put.call_args_list:
        assert [page async for page in transit.listing(call.args[0])] == []


async def test_a_reply_past_the_limit_is_refused_with_that_limit(market):
    await market.start(SHOP)
    with pytest.raises(TooLarge, match=f"{MAX_QUERY_REPLY_BYTES:,}"):
        await market.ask(GetBrochure(characters=MAX_QUERY_REPLY_BYTES))


async def test_unknown_fields_are_ignored_and_malformed_messages_refused(market, item):
    await market.start(SHOP)
    connection, _ = await market.raw_connection(GATEWAY)
    later = Envelope(id=uuid4(), actor=market.admin, body={"item": item, "colour": "red"})

    async def answer(payload):
        return json.loads((await connection.request(Sell.subject(SHOP, GATEWAY), payload, 10)).data)

    assert (await answer(later.model_dump_json().encode()))["body"]["number"] > 0
    assert (await answer(b"\xff{"))["problem"]["code"] == "invalid_request"


async def test_only_the_gateway_speaks_for_a_person(market, item):
    await market.start(SHOP)
    books = await market.start(BOOKS)

    assert await books.ask(Sell(item=item))
    for actor in (market.admin, Actor.service(GATEWAY)):
        with pytest.raises(Forbidden):
            await books.ask(Sell(item=item), actor=actor)


async def test_a_command_without_a_grant_fails_at_once_and_not_as_a_time_out(market, item):
    books = await market.start(BOOKS)
    with pytest.raises(RuntimeError, match="not among the senders"):
        await books.ask(Hold(item=item))


async def test_a_service_goes_on_after_postgres_is_killed(market, item):
    shop = await market.start(SHOP)
    await market.ask(Sell(item=item))

    await market.restart("postgres")
    await soon(lambda: market.answers(SHOP))

    async def sold(id=uuid4()):  # noqa: B008
        try:
            return await market.ask(Sell(item=item), id=id)
        except TimedOut:
            return None

    await soon(sold)
    assert await market.count(shop, item) == 2
