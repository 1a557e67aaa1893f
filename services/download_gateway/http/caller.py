"""The authenticated account behind a request, and how it sends commands."""

from dataclasses import dataclass, replace
from typing import Annotated, Self
from uuid import UUID, uuid5

from fastapi import Depends, Query, Request

from counterfoil_contracts.actors import Actor
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.messages import Command, Reply
from counterfoil_contracts.operations import WasHandled
from counterfoil_contracts.values import Localized, Paging
from download_gateway.gateway import Gateway


@dataclass(frozen=True)
class Caller:
    gateway: Gateway
    actor: Actor
    idempotency_key: str | None = None
    language: Language | None = None

    async def ask(self, command: Command[Reply]) -> Reply:
        if isinstance(command, Localized):
            command = command.model_copy(update={"reader_language": self.language})
        return await self.gateway.runtime.ask(command, actor=self.actor, id=self._command_id())

    async def is_repeating(self, service: str) -> bool:
        """Whether `service` has carried out a command under this request's key."""
        if (id := self._command_id()) is None:
            return False
        return (await self.ask(WasHandled(service=service, command_id=id))).handled

    def step(self, name: str) -> Self:
        """Derives an idempotency key, for a request that sends one service several commands."""
        key = self.idempotency_key
        return replace(self, idempotency_key=key and f"{name}\n{key}")

    def _command_id(self) -> UUID | None:
        return uuid5(self.actor.id, key) if (key := self.idempotency_key) else None


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _paging(
    cursor: Annotated[str | None, Query(description="The last page's `next`")] = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Paging:
    return Paging(cursor=cursor, limit=limit)


CurrentCaller = Annotated[Caller, Depends(_caller)]
WantedPage = Annotated[Paging, Depends(_paging)]
