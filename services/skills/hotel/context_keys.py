"""The keys of `context_json` that this skill reads."""

from pydantic import Field

from counterfoil_skills import ContextKeys


class HotelContext(ContextKeys):
    property: str | None = Field(None, max_length=40)
    """The property that is meant, if the message names none."""
