"""A question about figures, in the asker's terms, before it is fitted to a hotel's data."""

from datetime import date
from typing import Literal, get_args

from counterfoil_contracts.arr_ingest.figures import Basis, BookingDimension, Compare, Dimension
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model

Extreme = Literal["highest", "lowest"]
Option = Literal["books", "ahead", "share", "per_day", "compares", "moved", "rose", "fell"]
Breakdown = Literal[Dimension, "quarter"]
ChoiceKind = Literal[BookingDimension, "agency", "business", "weekdays"]

CHOICE_KINDS: tuple[ChoiceKind, ...] = get_args(ChoiceKind)
RATIO_MEASURES = {"adr", "arr", "revpar", "occupancy", "length_of_stay"}


class Choice(Model):
    """A part of the business that is asked for or left out, such as Ctrip or weekends."""

    kind: ChoiceKind
    name: str
    """A rule of terms.toml, or for a dimension, one of the hotel's own values."""
    said: str = ""
    exclude: bool = False


class Question(Model):
    """Conversations store it as JSON, so its fields keep their names."""

    measures: tuple[str, ...] = ()
    """Rules of terms.toml. The hotel's data decides which metric each is."""
    amounts: tuple[Literal["gross", "net"], ...] = ()
    by: tuple[Breakdown, ...] = ()
    choices: tuple[Choice, ...] = ()
    basis: Basis | None = None
    comparisons: tuple[Compare, ...] = ()
    has_baseline: bool = False
    """Whether the last period is the one to measure against, even if it is the later."""
    as_of: date | None = None
    since: date | None = None
    extremes: tuple[Extreme, ...] = ()
    limit: int | None = None
    options: frozenset[Option] = frozenset()

    @property
    def named_measures(self) -> tuple[str, ...]:
        return tuple(name for name in self.measures if name != "headline")

    @property
    def names_a_ratio(self) -> bool:
        return not RATIO_MEASURES.isdisjoint(self.measures)

    @property
    def by_time(self) -> bool:
        return not {"day", "week", "month", "quarter"}.isdisjoint(self.by)

    @property
    def asks_for_change(self) -> bool:
        return not self.options.isdisjoint(("moved", "rose", "fell"))

    @property
    def is_a_change(self) -> bool:
        return bool(self.comparisons) or self.asks_for_change

    @property
    def is_of_the_books(self) -> bool:
        return "books" in self.options or not {"pickup", "pace"}.isdisjoint(self.comparisons)

    def but(self, **changes: object) -> "Question":
        return self.model_copy(update=changes)


class Unanswerable(Exception):
    """Why a question gets no figures."""

    def __init__(
        self, reason: Text, code: str = "cannot_tell", instead_by: tuple[Breakdown, ...] = ()
    ) -> None:
        self.reason, self.code = reason, code
        self.instead_by = instead_by
        """A breakdown in which the asker would find the answer."""
