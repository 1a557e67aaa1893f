"""Evaluates and calibrates a LOB on labelled cases, and dry-runs an SOP on past messages."""

from uuid import UUID

from pydantic import Field

from counterfoil_contracts.access import Access
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.supervisor_router.decisions import Turn, Utterance
from counterfoil_contracts.supervisor_router.lobs import Activation, LobName
from counterfoil_contracts.supervisor_router.sops import SopText, SopWarning
from counterfoil_contracts.values import Blob

MAX_CASES = 5000
MAX_CASES_BYTES = 16 * 1024 * 1024
_EVALUATION_SECONDS = 300


class Case(Model):
    query: Utterance
    history: tuple[Turn, ...] = ()
    agent: str | None = Field(description="The right agent, or null if it is out of scope")


class Cases(Model):
    cases: tuple[Case, ...] = Field(
        min_length=1, max_length=MAX_CASES, description="A dialogue's turns stand in order"
    )


class Confusion(Model):
    expected: str
    got: str = Field(description="An agent, `clarify` or `out_of_scope`")
    count: int
    example: str


class Scores(Model):
    """Shares from 0 to 1, null where there is no such case. `clarify` counts as wrong."""

    cases: int
    accuracy: float
    in_scope: float | None
    out_of_scope_recall: float | None
    switches: float | None = Field(description="Turns that leave the previous agent")
    clarified: float
    confusions: tuple[Confusion, ...] = Field(description="The most frequent first")
    degraded: bool


class Evaluate(Query[Scores]):
    access = Access(role="routing")
    deadline_seconds = _EVALUATION_SECONDS

    lob: LobName
    cases: Blob


class Calibrated(Activation):
    before: Scores
    after: Scores = Field(description="Cross-validated: each case is held out when it is scored")


class Calibrate(Command[Calibrated]):
    access = Access(role="routing", agents=False)
    deadline_seconds = _EVALUATION_SECONDS

    lob: LobName
    cases: Blob
    learn: bool = True


class ChangedDecision(Model):
    decision_id: UUID
    query: str
    before: str = Field(description="An agent, `clarify` or `out_of_scope`")
    after: str
    line: int | None = Field(description="The line of the new SOP that decides it, if one does")


class DryRun(Model):
    sop_hash: str
    warnings: tuple[SopWarning, ...]
    replayed: int
    changes: tuple[ChangedDecision, ...]


class TrySop(Query[DryRun]):
    """Decides recent messages under the SOP in force and under this one. Nothing changes."""

    access = Access(role="routing")
    deadline_seconds = _EVALUATION_SECONDS

    lob: LobName
    sop: SopText
    recent: int = Field(200, ge=1, le=500)
