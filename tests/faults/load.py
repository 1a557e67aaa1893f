"""Simulated users who keep running errands against an installation."""

import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle
from random import Random
from threading import Event

from counterfoil_contracts.orchestrator.tasks import TaskPlan
from tests.faults import errands
from tests.faults.journal import Journal
from tests.faults.retrying_client import NoFinalAnswer, RetryingClient
from tests.support.patrolling import Scripted
from tests.support.runs import Till
from tests.support.task_bots import BotServer


class Load(ExitStack):
    def __init__(self, stack, urls, seed=1):
        super().__init__()
        self.journal = Journal()
        self.till = self.enter_context(Till())
        self.bot = self.enter_context(BotServer(Scripted()))
        self._stack, self._urls, self._random = stack, urls, Random(seed)
        self.till.register(stack)
        # Its runs show that each committed day's event arrives, and only once.
        brief = TaskPlan(name="Brief", event="day_committed", routine="channel_brief")
        stack.admin.client.tasks.create(brief)

    def desk(self):
        random = Random(self._random.random())
        hotel = f"H{random.getrandbits(32):08X}"
        clerk, approver = self._clerk(f"revenue:{hotel}", "routing", "qa"), self._clerk("finance")
        return errands.Desk(clerk, approver, hotel, random, self.journal, self.till, self.bot)

    @contextmanager
    def running(self, desks, kinds=errands.ALL):
        """After the block each desk finishes its errand, and every kind has been done."""
        stop = Event()
        first_round, later = iter(kinds), cycle(self._random.sample(kinds, len(kinds)))

        def work(desk):
            while (errand := next(first_round, None)) or not stop.is_set():
                self._run(errand or next(later), desk)

        with ThreadPoolExecutor(desks) as pool:
            working = [pool.submit(work, desk) for desk in [self.desk() for _ in range(desks)]]
            try:
                yield
            finally:
                stop.set()
        for each in working:
            each.result()

    def _run(self, errand, desk):
        try:
            errand(desk)
        except NoFinalAnswer as error:
            self.journal.failures.append(("stuck", f"{errand.__name__}: {error}"))
        except Exception:
            self.journal.failures.append(("wrong answer", traceback.format_exc()))

    def _clerk(self, *roles):
        urls = self._random.sample(self._urls, len(self._urls))
        return self.enter_context(
            closing(RetryingClient(self._stack.user(*roles), urls, self.journal))
        )
