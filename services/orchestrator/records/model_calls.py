"""A run's requests to the language model. Each is recorded before anything is done with it."""

from uuid import UUID

from counterfoil_contracts.models import Model
from counterfoil_contracts.orchestrator.runs import ModelCall
from counterfoil_contracts.refusals import Problem
from counterfoil_runtime.language_model import Completion
from counterfoil_runtime.ledger import Db
from orchestrator.tables import model_calls


class Outcomes(Model):
    """What came of the tools that a model asked for at once."""

    call_ids: tuple[UUID, ...] = ()
    refusals: tuple[Problem | None, ...] = ()
    """One for each request, in order. A request may be refused before it becomes a call."""


class ModelExchange(Model):
    told: Outcomes
    reply: Completion


class ModelCallRow(ModelCall):
    run_id: UUID
    number: int
    exchange: ModelExchange | None = None


async def of_run(db: Db, run_id: UUID) -> list[ModelCallRow]:
    made = model_calls.select().filter_by(run_id=run_id)
    return await db.all(ModelCallRow, made.order_by("number"))


async def insert(db: Db, row: ModelCallRow) -> None:
    await db.execute(model_calls.insert(), dict(row))


async def forget_exchanges(db: Db, run_id: UUID) -> None:
    """Once a run has ended, its trace needs only when the model was asked, and what came of it."""
    await db.execute(model_calls.update().filter_by(run_id=run_id).values(exchange=None))
