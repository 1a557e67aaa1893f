"""Tells artifact-store that the call which made a file has ended, which its receipt records."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from counterfoil_contracts.artifact_store import AttestToolFinished, File
from counterfoil_contracts.refusals import NotFound, Refusal
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Context, Task, Work

feature = Feature()


class Attest(Task):
    files: tuple[File, ...]
    at: datetime


def attest_later(work: Work, files: Sequence[File]) -> None:
    """A fallback, in case `attest_now` fails or the process dies before it."""
    if files:
        work.start(Attest(files=tuple(files), at=work.now), at=work.now + timedelta(seconds=5))


async def attest_now(context: Context, files: Sequence[File]) -> None:
    with suppress(Refusal):
        await _attest(context, files, context.now)


@feature.works(Attest)
async def attest(task: Attest, lease: Lease) -> None:
    await _attest(lease, task.files, task.at)


async def _attest(context: Context, files: Sequence[File], at: datetime) -> None:
    for file in files:
        ended = AttestToolFinished(artifact_id=file.artifact_id, revision=file.revision, at=at)
        with suppress(NotFound):  # another service made it, and has attested that itself
            await context.ask(ended)
