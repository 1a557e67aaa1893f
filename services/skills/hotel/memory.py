"""What the skill remembers of a conversation."""

from typing import Any, Literal, Self

from pydantic import model_validator

from counterfoil_skills import AgentTurn, Request
from skills.hotel.questions.question import Question
from skills.hotel.scope import Scope

Topic = Literal["figures", "reservations", "rules", "put_rules", "files"]


class HotelMemory(Scope):
    """The last question. Conversations store it as JSON, so its fields keep their names."""

    topic: Topic = "figures"
    question: Question | None = None
    unanswered: str = ""
    """A message that lacked something. The user's next message completes it."""

    @classmethod
    def of(cls, request: Request) -> Self:
        """Empty if another skill has answered since."""
        return cls.model_validate(request.memory if request.follows else {})

    def save(self, turn: AgentTurn) -> None:
        turn.remember(self.model_dump(mode="json"))

    @model_validator(mode="before")
    @classmethod
    def _from_the_first_release(cls, stored: Any) -> Any:
        if "manner" not in stored:
            return stored
        manner, selection = stored["manner"], stored.get("selection", {})
        kind = stored.get("selected_by", "channel")
        question = {
            "measures": manner.get("metrics") or ["headline"],
            "amounts": ["gross", "net"] if manner.get("gross") else ["net"],
            "by": [by for by in (stored.get("by"), stored.get("step")) if by],
            "choices": [
                {"kind": kind, "name": name, "said": name, "exclude": side == "but"}
                for side in ("only", "but")
                for name in selection.get(side, ())
            ],
            "extremes": manner.get("extremes", ()),
            "options": ["share"] if manner.get("shares") else [],
        }
        return stored | {"question": question}
