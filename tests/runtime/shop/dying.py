"""Runs the shop in a process that is killed at the moment named in its argument."""

import os
import signal
import sys

from counterfoil_runtime.outbox import Outbox
from counterfoil_runtime.replica import serve
from counterfoil_runtime.settings import RuntimeSettings
from tests.runtime.shop.contracts import SHOP
from tests.runtime.shop.services import Script, service


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


class DiesInLeasedWork(Script):
    async def step(self, *name):
        if name[0] == "fulfil":
            die()


if __name__ == "__main__":
    if sys.argv[1] == "before publishing":
        Outbox.send = die
    serve(service(SHOP, DiesInLeasedWork()), RuntimeSettings())
