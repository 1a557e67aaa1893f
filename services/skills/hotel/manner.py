"""How a question wants its figures told."""

from typing import Literal, Self, get_args

from counterfoil_contracts.messages import Model
from skills.hotel.words import has

Metric = Literal["arr", "revenue", "room_nights", "rooms_sold"]
Extreme = Literal["highest", "lowest"]


class Manner(Model):
    metrics: tuple[Metric, ...] = ()
    extremes: tuple[Extreme, ...] = ()
    gross: bool = False
    shares: bool = False

    @classmethod
    def read(cls, message: str, before: "Manner") -> Self:
        """What the message leaves unsaid is as `before`."""
        return cls(
            metrics=tuple(m for m in get_args(Metric) if has(m, message)) or before.metrics,
            extremes=tuple(e for e in get_args(Extreme) if has(e, message)) or before.extremes,
            gross=has("gross", message) or before.gross,
            shares=has("share", message) or before.shares,
        )

    @property
    def ranked_by(self) -> tuple[Metric, ...]:
        """With none named, the best channel is the one that earns most."""
        return self.metrics or ("revenue",)
