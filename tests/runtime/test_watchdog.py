"""A statement is aborted when PostgreSQL is silent, and never for being slow."""

import asyncio
import os
import socket

import psutil
import pytest
import sqlalchemy as sa

from counterfoil_runtime import watchdog
from counterfoil_runtime.ledger import Ledger
from tests.runtime.shop.contracts import SHOP
from tests.support.processes import frozen


@pytest.fixture
async def ledger(servers, monkeypatch):
    monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(watchdog, "SILENCE_SECONDS", 2)
    ledger = Ledger(servers.environment_of(SHOP)["COUNTERFOIL_DATABASE_URL"], 2)
    yield ledger
    await ledger.close()


async def test_a_slow_statement_and_a_wait_for_its_lock_outlast_the_watchdog(ledger, item):
    holder, waiter = ledger.transaction(), ledger.transaction()
    await holder.lock(item)
    waiting = asyncio.create_task(waiter.lock(item))

    assert await holder.value(sa.text("SELECT 'woke' FROM pg_sleep(3)")) == "woke"

    assert not waiting.done()
    await holder.close()
    await waiting
    await waiter.close()


async def test_a_statement_ends_when_postgresql_is_frozen(ledger, servers):
    await ledger.value(sa.select(1))
    postgres = psutil.Process(servers.children["postgres"].process.pid)
    with frozen(postgres), pytest.raises(sa.exc.OperationalError):
        await asyncio.wait_for(ledger.value(sa.select(1)), 60)

    assert await ledger.value(sa.select(1)) == 1


async def test_an_idle_connection_asks_whether_its_host_is_still_there(ledger):
    async with ledger.engine.connect() as connection:
        driver = (await connection.get_raw_connection()).driver_connection
        with socket.socket(fileno=os.dup(driver.fileno())) as end:
            assert end.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
            assert end.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) <= 10
            assert 0 < end.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) <= 60_000
