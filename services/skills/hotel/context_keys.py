"""The keys of `context_json` that this skill reads."""

from datetime import date

from pydantic import Field, JsonValue

from counterfoil_skills import ContextKeys


class HotelContext(ContextKeys):
    """Callers may use the keys after `property` for their own purposes, so any value passes."""

    property: str | None = Field(None, max_length=40)
    """The property that is meant, if the message names none."""
    event: JsonValue = None
    """The event that started a standing task's run."""
    rules: JsonValue = None
    """A rule set to put live, as YAML. The next three keys are other names for it."""
    rule_set: JsonValue = None
    rules_yaml: JsonValue = None
    yaml: JsonValue = None

    def committed_day(self) -> date | None:
        day = self.event.get("business_date") if isinstance(self.event, dict) else None
        return date.fromisoformat(day) if isinstance(day, str) else None

    def rules_text(self) -> str | None:
        given = (self.rules, self.rule_set, self.rules_yaml, self.yaml)
        return next((text for text in given if isinstance(text, str) and text.strip()), None)
