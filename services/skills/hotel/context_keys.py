"""The keys of `context_json` that this skill reads."""

from datetime import date

from pydantic import Field

from counterfoil_contracts.messages import Model
from counterfoil_skills import ContextKeys


class TriggeringEvent(Model):
    business_date: date | None = None


class HotelContext(ContextKeys):
    property: str | None = Field(None, max_length=40)
    """The property that is meant, if the message names none."""
    event: TriggeringEvent | None = None
    """The event that started a standing task's run."""
    rules: str | None = None
    """A rule set to put live, as YAML. The next three keys are other names for it."""
    rule_set: str | None = None
    rules_yaml: str | None = None
    yaml: str | None = None

    def rules_text(self) -> str | None:
        given = (self.rules, self.rule_set, self.rules_yaml, self.yaml)
        return next((text for text in given if text and text.strip()), None)
