"""Tells a task's own cancellation from that of something it awaits.

Both arrive as `CancelledError`, which `except Exception` does not catch, so the second would end a
task without a trace. nats-py raises one from a fetch if the connection ends just after a message.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


def is_cancelling() -> bool:
    """Whether the current task has been told to stop."""
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0


@contextmanager
def stray_cancellation_as_error() -> Iterator[None]:
    try:
        yield
    except asyncio.CancelledError as error:
        if is_cancelling():
            raise
        raise RuntimeError("something that it awaited was cancelled") from error
