"""Checks that a service reaches its database, its bucket and its stream."""

import asyncio
import logging
from collections.abc import Awaitable

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.operations import CheckHealth
from counterfoil_contracts.refusals import Unavailable
from counterfoil_contracts.values import Done
from counterfoil_runtime.disk import DISK_FULL, is_full
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.stream import Stream
from counterfoil_runtime.telemetry import summary
from counterfoil_runtime.work import Work

log = logging.getLogger(__name__)


async def check_health(runtime: Runtime, stream: Stream, query: CheckHealth, work: Work) -> Done:
    if is_full(work.settings.data_folder):
        raise _unhealthy([DISK_FULL])
    checks: dict[Text, Awaitable[object]] = {
        Text("The database did not answer."): work.reads.value(sa.select(1)),
        Text("The object store did not answer."): work.objects.own.check(),
        Text("The message bus did not answer."): stream.ensure(),
    }
    faults = {no_answer: no_answer for no_answer in checks}

    async def run(no_answer: Text) -> None:
        try:
            await checks[no_answer]
            del faults[no_answer]
        except Unavailable as refusal:
            faults[no_answer] = refusal.detail
        except Exception as error:
            log.warning("%s %s", no_answer, summary(error))

    # A late check is left running, since cancelling it would wait for its server too.
    await asyncio.wait([runtime.spawn(run(key)) for key in checks], timeout=query.patience() - 1)
    if faults:
        raise _unhealthy(list(faults.values()))
    return Done()


def _unhealthy(faults: list[Text]) -> Unavailable:
    return Unavailable(Text.lines(faults), faults=faults)
