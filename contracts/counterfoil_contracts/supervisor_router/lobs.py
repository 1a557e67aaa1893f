"""Lines of business (LOBs): each has its agents' cards and one SOP, kept by version."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import AfterValidator, AwareDatetime, Field, StringConstraints

from counterfoil_contracts.access import ANY_ACCOUNT, SERVICES_ONLY, Access
from counterfoil_contracts.endpoints import ROUTING
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.supervisor_router.sops import Sop, SopText, SopWarning
from counterfoil_contracts.values import Name, Ordinal, Page, Paging, WebAddress

MAX_AGENTS = 300
MAX_LOB_BYTES = 1024 * 1024  # room for indents and \u escapes
CHANGE_SECONDS = 180
OUTCOMES = frozenset({"clarify", "out_of_scope"})
"""What a decision can be besides an agent, so no agent has these names."""

LobName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[\w.-]+$", max_length=40),
]
NonEmptyText = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)
]
Origin = Literal["api", "source", "restore", "shipped", "correction", "calibration"]
ScopeThreshold = Annotated[float, Field(ge=0, le=1)]
"""A message whose confidence is below it is out of scope, so a higher one refuses more."""
ThresholdOrigin = Literal["default", "calibration", "by_hand"]


class Card(Model):
    """What an agent can do."""

    name: Name
    description: str = Field("", max_length=4000)
    examples: tuple[NonEmptyText, ...] = ()
    url: WebAddress | None = Field(
        None, description="An A2A agent, whose own card adds skills and examples"
    )
    is_builtin: bool = Field(False, description="A fallback agent: only an example routes to it")


def _distinct(cards: tuple[Card, ...]) -> tuple[Card, ...]:
    names = [card.name.casefold() for card in cards]
    if OUTCOMES & set(names):
        raise ValueError(Text("clarify and out_of_scope are outcomes, and no names for agents"))
    if twice := [card.name for card in cards if names.count(card.name.casefold()) > 1]:
        raise ValueError(Text("two agents are named {name}", name=twice[0]))
    return cards


Cards = Annotated[
    tuple[Card, ...], Field(min_length=1, max_length=MAX_AGENTS), AfterValidator(_distinct)
]


class Source(Model):
    """Where an SOP is kept and watched."""

    url: NonEmptyText = Field(description="A path, or file://, http(s)://, s3:// or oss://")
    cache_enabled: bool = Field(True, description="If not, a remote source is read every second")
    cache_ttl: float = Field(300, ge=1, le=86400, description="Seconds between remote reads")


class LobVersion(Model):
    lob: str
    version_no: int
    sop_hash: str | None = Field(description="The MD5 of the SOP; null if there is none")
    origin: Origin
    created_by: UUID
    created_at: AwareDatetime


class Activation(LobVersion):
    """The receipt of a change. This version or a later one makes every further decision."""

    warnings: tuple[SopWarning, ...]
    calibrated: bool = Field(description="It has a calibration, and the router uses it")


class SourceProblem(Model):
    """A source that is invalid or unreachable. Its last good content stays in force."""

    source: str
    line: int | None = None
    detail: Text
    since: AwareDatetime


class Lob(Activation):
    agents: tuple[Card, ...]
    remote_cards: tuple[Card, ...] = Field(description="The cards that A2A agents publish")
    sop_source: Source | None
    is_configured: bool = Field(description="The configuration file names this LOB")
    source_is_configured: bool = Field(description="That file names its `sop_source` too")
    validate_format: bool
    calibration_hash: str | None = Field(description="Null if it has none, in use or not")
    scope_threshold: float | None = Field(description="The one set by hand, if any")
    threshold_in_force: float = Field(description="A candidate's confidence is this + its `margin`")
    threshold_origin: ThresholdOrigin
    problems: tuple[SourceProblem, ...]
    degraded: bool = Field(description="The encoder is missing, or a source has a problem")


class LobWithSop(Lob):
    sop: Sop | None


class PromptPart(Model):
    text: str


class LobChange(Model):
    """A change to a LOB. It is answered once the new version is in force."""

    lob: LobName
    replaces: int | None = Field(
        None, description="Refuse unless the LOB is at this version_no; 0 if it is new"
    )


class PutLob(LobChange, Command[Activation]):
    endpoint = ROUTING.put("/lobs/{lob}", query=("replaces",), max_body_bytes=MAX_LOB_BYTES)
    access = Access(role="routing", agents=False)
    deadline_seconds = CHANGE_SECONDS

    agents: Cards
    sop: SopText | None = None
    sop_source: Source | None = None
    validate_format: bool = True
    scope_threshold: ScopeThreshold | None = Field(
        None, description="Without one, a threshold that was set by hand stays"
    )


class PutSop(LobChange, Command[Activation]):
    access = Access(role="routing", agents=False)
    deadline_seconds = CHANGE_SECONDS

    sop: SopText


class PutSopSource(LobChange, Command[Activation]):
    """Reads the SOP from a source, and watches it from then on."""

    endpoint = ROUTING.put("/lobs/{lob}/sop-source", query=("replaces",))
    access = Access(role="routing", agents=False)
    deadline_seconds = CHANGE_SECONDS

    sop_source: Source | None = Field(None, description="Null ends the watch, and keeps the SOP")


class EditAgents(Command[Activation]):
    """Removes some agents and adds others. To change an agent, do both. All else is kept."""

    endpoint = ROUTING.patch("/lobs/{lob}/agents", max_body_bytes=MAX_LOB_BYTES)
    access = Access(role="routing", agents=False)
    deadline_seconds = CHANGE_SECONDS

    lob: LobName
    remove: tuple[Name, ...] = Field((), max_length=MAX_AGENTS)
    add: Annotated[tuple[Card, ...], Field(max_length=MAX_AGENTS), AfterValidator(_distinct)] = ()
    since: Ordinal | None = Field(
        None, description="Refuse if an agent in `remove` has changed since this version_no"
    )
    accept_losses: bool = Field(
        False,
        description="Go ahead even if it drops the calibration, or leaves lines of the SOP or "
        "corrections without their agent",
    )


class PutScopeThreshold(LobChange, Command[Activation]):
    """Sets the confidence below which a message is out of scope. A higher one refuses more."""

    endpoint = ROUTING.put("/lobs/{lob}/scope-threshold", query=("replaces",))
    access = Access(role="routing", agents=False)
    deadline_seconds = CHANGE_SECONDS

    scope_threshold: ScopeThreshold | None = Field(
        None, description="Null returns to the calibration's, or else to the default"
    )


class RestoreLob(LobChange, Command[Activation]):
    endpoint = ROUTING.post("/lobs/{lob}/versions/{version_no}/restore", query=("replaces",))
    access = Access(role="routing", agents=False)
    deadline_seconds = CHANGE_SECONDS

    version_no: Ordinal


class ShipLob(Command[LobVersion]):
    """Installs a default LOB. A service sends it for itself at every start.

    The SOP and each card are replaced only if nobody has edited them since the last time.
    """

    access = SERVICES_ONLY
    senders = (ORCHESTRATOR,)
    deadline_seconds = 60

    lob: LobName
    agents: Cards
    sop: SopText


class GetLob(Query[Lob]):
    access = ANY_ACCOUNT
    senders = (GATEWAY, ORCHESTRATOR)

    lob: LobName
    version_no: Ordinal | None = None


class GetSop(Query[Sop]):
    access = ANY_ACCOUNT
    senders = (GATEWAY, ORCHESTRATOR)

    lob: LobName
    version_no: Ordinal | None = None


class GetPromptPart(Query[PromptPart]):
    endpoint = ROUTING.get("/lobs/{lob}/prompt/{part}")
    access = ANY_ACCOUNT

    lob: LobName
    part: Literal["skills", "capability_cards"]


class ListLobs(Query[Page[LobVersion]]):
    endpoint = ROUTING.get("/lobs")
    access = ANY_ACCOUNT
    senders = (GATEWAY, ORCHESTRATOR)

    paging: Paging = Paging()


class ListLobVersions(Query[Page[LobVersion]]):
    endpoint = ROUTING.get("/lobs/{lob}/versions")
    access = ANY_ACCOUNT

    lob: LobName
    paging: Paging = Paging()


class LobRevised(PublicEvent):
    """A LOB has a new version in force, whichever part of it has changed."""

    event_type = "lob.revised"
    public_fields = ("lob", "version_no", "origin")
    role = "routing"

    lob: str
    version_no: int
    origin: Origin


class SopActivated(PublicEvent):
    """A new version of a LOB has put a different SOP in force."""

    event_type = "sop.activated"
    public_fields = ("lob", "version_no", "origin", "sop_hash", "warnings")
    role = "routing"

    lob: str
    version_no: int
    origin: Origin
    sop_hash: str
    warnings: int


class LobChanged(Refusal):
    status, code = 409, "lob_changed"


class LossesNotAccepted(Refusal):
    """The problem document has the `losses`, each with its `detail` and its `line` in the SOP."""

    status, code = 409, "losses_not_accepted"


class SourceUnreadable(Refusal):
    status, code = 422, "source_unreadable"


class SourceNotAllowed(Refusal):
    status, code = 422, "source_not_allowed"
