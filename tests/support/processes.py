import signal
from contextlib import contextmanager, suppress

import psutil

from counterfoil.stack.state import signal_family


@contextmanager
def frozen(process):
    """The process and its children stand still during the block."""
    process.suspend()  # first, so that it starts no further child
    try:
        signal_family(process, signal.SIGSTOP)
        yield
    finally:
        signal_family(process, signal.SIGCONT)


def stands_still(pid):
    """After SIGSTOP, a thread may go on writing until the signal has reached it too."""
    with suppress(psutil.NoSuchProcess):  # a thread has just ended
        threads = [psutil.Process(thread.id) for thread in psutil.Process(pid).threads()]
        return all(thread.status() == psutil.STATUS_STOPPED for thread in threads)
    return False


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
