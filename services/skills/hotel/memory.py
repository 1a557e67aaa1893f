"""What the skill remembers of a conversation."""

from typing import Literal, Self

from counterfoil_contracts.arr_ingest.periods import Dimension
from counterfoil_skills import AgentTurn, Request
from counterfoil_text.calendar import Unit
from skills.hotel.display_options import DisplayOptions
from skills.hotel.group_filter import GroupFilter
from skills.hotel.scope import Scope

Topic = Literal["figures", "reservations", "rules", "put_rules", "files"]


class HotelMemory(Scope):
    """The last question. Conversations store it as JSON, so its fields keep their names."""

    topic: Topic = "figures"
    by: Dimension | None = None
    step: Unit | None = None
    manner: DisplayOptions = DisplayOptions()
    selection: GroupFilter = GroupFilter()
    selected_by: Dimension = "channel"
    """The dimension whose groups `selection` names."""
    unanswered: str = ""
    """A message that lacked something. The user's next message completes it."""

    @classmethod
    def of(cls, request: Request) -> Self:
        """Empty if another skill has answered since."""
        return cls.model_validate(request.memory if request.follows else {})

    def save(self, turn: AgentTurn) -> None:
        turn.remember(self.model_dump(mode="json"))
