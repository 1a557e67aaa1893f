"""A run while an agent works on it: who it is for, and its only way to a tool."""

import time
from collections.abc import Sequence
from datetime import date
from typing import Any, Self, cast
from zoneinfo import ZoneInfo

from counterfoil_contracts.download_gateway import Account, GetAccount
from counterfoil_contracts.orchestrator.runs import Json, Level
from counterfoil_contracts.refusals import Forbidden
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.work import Context
from orchestrator.calls import wrapper
from orchestrator.calls.proposals import AwaitsConfirmation, propose
from orchestrator.calls.replay import Replay
from orchestrator.phrases import say
from orchestrator.registry.offers import Offers
from orchestrator.runs.rows import CallRow, RunRow
from orchestrator.skill import Request
from orchestrator.state import Orchestrator
from orchestrator.tool import LEVELS, A, R, Tool

_FRESH_SECONDS = 0.5  # for how long roles and the registry, once read, count as current


class Turn:
    def __init__(
        self, context: Context[Orchestrator], run: RunRow, account: Account, offers: Offers
    ) -> None:
        self.context = context
        self.state = context.state
        self.reads = context.reads
        self.run = run
        self.language = run.language
        self.account = account
        self.actor = account.relayed(run.acted_by)
        self.offers = offers
        self.zone = ZoneInfo(account.time_zone or self.state.settings.time_zone)
        self.started_on = run.started_at.astimezone(self.zone).date()
        self.today: date = run.context.today or self.started_on
        """The caller may name it, so it must not decide what is allowed."""
        self.request = Request(
            run.message,
            run.language,
            self.today,
            run.context,
            review_action=run.review_action,
            review_form_values=run.review_form_values,
        )
        self.level: Level = "read"
        self.calls: list[CallRow] = []
        """Those that have ended, in order."""
        self.memory: Json | None = None
        self.tokens = 0
        self.token_cap = self.state.settings.run_tokens
        self._replay = Replay()
        self._checked_at = time.monotonic()

    @classmethod
    async def begin(cls, context: Context[Orchestrator], run: RunRow) -> Self:
        account = await context.ask(GetAccount(account_id=run.account_id))
        offers = await Offers.load(context.reads, context.state, account.relayed())
        return cls(context, run, account, offers)

    @property
    def lease(self) -> Lease[Orchestrator]:
        """Tools run as leased work alone. A handler has a turn only to judge and to propose."""
        return cast("Lease[Orchestrator]", self.context)

    def resume(self, earlier: Sequence[CallRow]) -> None:
        self._replay = Replay(earlier)

    def remember(self, memory: Json) -> None:
        """Replaces what the scenario remembers in this conversation, however the run ends."""
        self.memory = memory

    async def allow(self, tool: Tool[A, R] | str) -> Tool[A, R]:
        """The tool at its level, if the account may call it now."""
        if time.monotonic() - self._checked_at > _FRESH_SECONDS:
            fresh = await self.begin(self.context, self.run)
            self.account, self.actor, self.offers = fresh.account, fresh.actor, fresh.offers
            self._checked_at = time.monotonic()
        if self.account.disabled_at:
            raise Forbidden(say("account_disabled", self.language))
        if isinstance(tool, str):
            tool = self.offers.tool(tool, self.language)
        else:
            tool = self.offers.allow(tool, self.language)
        self.level = max(self.level, tool.level, key=LEVELS.index)
        return tool

    async def call(self, tool: Tool[A, R], arguments: A) -> R:
        """The tool's output, or its refusal raised. A risky call ends the run, to wait."""
        tool = await self.allow(tool)
        if tool.level == "approval_required":
            if self.run.ancestors:
                raise Forbidden(f"{tool.name} needs a confirmation, which a child run can't ask.")
            raise AwaitsConfirmation(tool, arguments, await propose(self, tool, arguments))
        row = self._replay.take(tool, arguments)
        if row is None:
            row = await wrapper.make(self, tool, arguments)
        elif row.status == "running":
            row = await wrapper.resume(self, tool, row)
        self.calls.append(row)
        return wrapper.output_of(tool, row)

    async def call_named(self, name: str, arguments: object) -> Any:
        """For a tool that the caller can't import: another skill's, or an MCP server's."""
        tool: Tool[Any, Any] = await self.allow(name)
        return await self.call(tool, tool.read_arguments(arguments))
