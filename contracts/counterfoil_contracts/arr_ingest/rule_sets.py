"""Rule sets: YAML, stored for each property and kept by version."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import AfterValidator, AwareDatetime, Field, StringConstraints

from counterfoil_contracts.access import ANY_REVENUE, Access
from counterfoil_contracts.actors import ActedBy, Actor
from counterfoil_contracts.arr_ingest.rules import RuleSet
from counterfoil_contracts.endpoints import HOTEL_RULES
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.services import GATEWAY, ORCHESTRATOR
from counterfoil_contracts.values import Ordinal, Page, Paging, Sha256

MAX_RULES_BYTES = 100 * 1024
DEFAULT_PROPERTY = "default"
"""The name of the rule set that applies to each property without one of its own."""

Property = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, to_upper=True, pattern=r"^[^\x00-\x1f\x7f/]+$", max_length=40
    ),
]
RulesProperty = Annotated[
    Property, AfterValidator(lambda name: name.lower() if name == "DEFAULT" else name)
]


class RuleSetName(Model):
    property: str = Field(description="The hotel whose own rules they are, or `default`")
    version_no: int


class RuleSetVersion(RuleSetName):
    rule_set_sha256: Sha256 = Field(description="Of the parsed content: comments don't count")
    created_by: UUID
    acted_by: ActedBy = None
    created_at: AwareDatetime


class RuleSetText(RuleSetVersion):
    text: str


class RuleWarning(Model):
    code: Literal["hidden_rule"]
    line: int
    detail: Text


class LiveRuleSet(RuleSetVersion):
    warnings: tuple[RuleWarning, ...] = ()


class CheckedRules(Model):
    rules: RuleSet
    warnings: tuple[RuleWarning, ...]


class CheckRules(Query[CheckedRules]):
    """Parses a rule set's YAML, and stores nothing."""

    access = Access(role=ANY_REVENUE)

    text: str


class PutRuleSet(Command[LiveRuleSet]):
    access = Access(role="revenue:{property}", agents=False)
    senders = (GATEWAY, ORCHESTRATOR)

    property: RulesProperty
    text: str
    replaces: int | None = Field(
        None, description="Refuse unless the property is at this version_no; 0 if it has none"
    )

    def authorize(self, actor: Actor) -> None:
        if self.property == DEFAULT_PROPERTY:  # these rules apply to every property
            actor.require("revenue")
        super().authorize(actor)


class GetRuleSet(Query[RuleSetText]):
    """The rule set in force for a property, which may be the default's, or one of its versions."""

    endpoint = HOTEL_RULES.get("/rules/{property}")
    access = Access(role=ANY_REVENUE)
    senders = (GATEWAY, ORCHESTRATOR)

    property: RulesProperty
    version_no: Ordinal | None = None


class ListRuleSets(Query[Page[RuleSetVersion]]):
    endpoint = HOTEL_RULES.get("/rules/{property}/versions")
    access = Access(role=ANY_REVENUE)

    property: RulesProperty
    paging: Paging = Paging()


class RuleSetActivated(PublicEvent):
    """A new version of a property's rule set, or of the default one, went live."""

    event_type = "rule_set.activated"
    public_fields = ("property", "version_no", "rule_set_sha256", "created_by")
    role = "revenue:{property}"

    property: str
    version_no: int
    rule_set_sha256: Sha256
    created_by: UUID


class InvalidRules(Refusal):
    status, code = 422, "invalid_rules"


class RulesChanged(Refusal):
    status, code = 409, "rules_changed"


def rules_text(file: bytes) -> str:
    if len(file) > MAX_RULES_BYTES:
        raise InvalidRules(
            Text("A rule set has at most {limit:number} bytes.", limit=MAX_RULES_BYTES)
        )
    try:
        return file.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidRules(Text("The rule set is not UTF-8 text. Save it as UTF-8.")) from None
