import signal
from contextlib import contextmanager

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
    threads = psutil.Process(pid).threads()
    return all(psutil.Process(thread.id).status() == psutil.STATUS_STOPPED for thread in threads)
