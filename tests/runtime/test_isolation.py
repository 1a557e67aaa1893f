"""What one service's credentials can't do to another's ledger, events and bytes."""

from io import BytesIO
from uuid import uuid4

import psycopg
import pytest

from counterfoil_contracts.envelope import Envelope
from counterfoil_contracts.refusals import BytesDamaged, Unavailable
from counterfoil_contracts.services import GATEWAY
from counterfoil_runtime.subjects import consumer_of, stream_of
from tests.runtime.shop.contracts import BOOKS, SHOP, Hold, Sell, Sold
from tests.support.waiting import soon

BOOKS_CONSUMER = f"{stream_of(SHOP)}.{consumer_of(BOOKS, Sold)}"


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT * FROM shop.entries",
        "CREATE TABLE shop.more ()",
        "CREATE TABLE public.t ()",
        "SET ROLE shop",
    ],
)
async def test_a_service_cannot_reach_anothers_schema(market, statement):
    await market.start(SHOP)
    url = market.servers.environment_of(BOOKS)["COUNTERFOIL_DATABASE_URL"]
    async with await psycopg.AsyncConnection.connect(url) as connection:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            await connection.execute(statement)


@pytest.mark.parametrize(
    "subject",
    [
        Sold.subject(),
        Sell.subject(SHOP, GATEWAY),
        Hold.subject(SHOP, BOOKS),
        f"$JS.API.STREAM.PURGE.{stream_of(SHOP)}",
        f"$JS.API.STREAM.DELETE.{stream_of(SHOP)}",
        f"$JS.ACK._.hash.{stream_of(SHOP)}.{consumer_of(GATEWAY, Sold)}.1.2.3.4.0",
        f"$JS.ACK.{stream_of(SHOP)}.{consumer_of(GATEWAY, Sold)}.{BOOKS_CONSUMER}.3.4.0",
    ],
)
async def test_a_service_cannot_publish_what_the_contracts_do_not_give_it(market, subject):
    connection, errors = await market.raw_connection(BOOKS)
    await connection.publish(subject, b"{}")
    [error] = await soon(lambda: errors)
    assert "permissions violation for publish" in error


@pytest.mark.parametrize(
    "form", ["{}.1.2.3.4.0", "_.hash.{}.1.2.3.4.0", "domain.hash.{}.1.2.3.4.0.token"]
)
async def test_a_listener_may_acknowledge_on_each_form_of_subject(market, form):
    connection, errors = await market.raw_connection(BOOKS)
    await connection.publish(f"$JS.ACK.{form.format(BOOKS_CONSUMER)}", b"+WPI")
    await connection.publish("forbidden", b"")  # refusals come in order

    assert '"forbidden"' in (await soon(lambda: errors))[0]


@pytest.mark.parametrize("subject", [f"cf.command.{SHOP}.>", f"_INBOX.{GATEWAY}.>", ">"])
async def test_a_service_cannot_listen_in(market, subject):
    connection, errors = await market.raw_connection(BOOKS)
    await connection.subscribe(subject)
    [error] = await soon(lambda: errors)
    assert "permissions violation for subscription" in error


async def test_a_reply_cannot_be_steered_into_the_owners_stream(market, item, caplog):
    shop = await market.start(SHOP)
    connection, _ = await market.raw_connection(GATEWAY)
    envelope = Envelope(id=uuid4(), actor=market.admin, body=Sell(item=item)).model_dump_json()

    await connection.publish(Sell.subject(SHOP, GATEWAY), envelope.encode(), reply=Sold.subject())

    await soon(lambda: "its reply subject" in caplog.text)
    assert await market.count(shop, item) == 0


def test_no_command_travels_on_a_streams_subject():
    """The stream would answer such a request with its own acknowledgement."""
    assert Sold.subject().startswith("cf.event.")
    assert not Sell.subject(SHOP, GATEWAY).startswith("cf.event.")


async def test_bytes_cross_only_through_transit_and_are_verified(market):
    shop, books = await market.start(SHOP), await market.start(BOOKS)
    own = await shop.objects.own.put(uuid4().hex, BytesIO(b"the shop's own"))

    with pytest.raises(Unavailable, match="AccessDenied"):
        await books.objects.bucket_of(SHOP).get(own)

    async with shop.objects.staged(own) as staged:
        await books.objects.adopt(staged, uuid4().hex, sink := BytesIO())
        with pytest.raises(BytesDamaged):
            await books.objects.adopt(staged.model_copy(update={"sha256": "0" * 64}), uuid4().hex)
    assert sink.getvalue() == b"the shop's own"
    with pytest.raises(BytesDamaged, match="missing"):
        await books.objects.transit.get(staged)
