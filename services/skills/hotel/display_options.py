"""What a question wants shown beside the figures: a ranking, shares, or OPERA's own rates."""

from typing import Literal, Self, get_args

from counterfoil_contracts.models import Model
from skills.hotel.cues import mentions

Metric = Literal["arr", "revenue", "room_nights", "rooms_sold"]
Extreme = Literal["highest", "lowest"]


class DisplayOptions(Model):
    metrics: tuple[Metric, ...] = ()
    extremes: tuple[Extreme, ...] = ()
    gross: bool = False
    """Whether to add the figures at OPERA's rates, before the rule set's prices."""
    shares: bool = False

    @classmethod
    def parse(cls, message: str, previous: "DisplayOptions") -> Self:
        """An option that the message doesn't mention keeps its previous value."""
        metrics = tuple(metric for metric in get_args(Metric) if mentions(metric, message))
        extremes = tuple(extreme for extreme in get_args(Extreme) if mentions(extreme, message))
        return cls(
            metrics=metrics or previous.metrics,
            extremes=extremes or previous.extremes,
            gross=mentions("gross", message) or previous.gross,
            shares=mentions("share", message) or previous.shares,
        )

    @property
    def ranked_by(self) -> tuple[Metric, ...]:
        """If no metric is named, the best channel is the one that earns most."""
        return self.metrics or ("revenue",)
