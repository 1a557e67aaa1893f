"""The channels, room types or rate codes that a question picks out, and their sum."""

from collections.abc import Collection, Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Self

from counterfoil_contracts.arr_ingest.periods import Group, Period, PeriodFigures
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.messages import Model
from counterfoil_text.names import leaving_out, named
from skills.hotel.words import channel_cues, has, is_agency, phrase, usual_channels


class Selection(Model):
    only: tuple[str, ...] = ()
    """Empty for all."""
    but: tuple[str, ...] = ()
    agencies: tuple[str, ...] = ()
    """Of `only`, those that are taken as one beside the others: "OTAs against direct"."""

    def __bool__(self) -> bool:
        return bool(self.only or self.but)

    @classmethod
    def read(cls, message: str, groups: Collection[str], *, channels: bool) -> Self:
        cues = [*channel_cues(), "agencies"] if channels else []
        kept, dropped = leaving_out(message, groups, (has.patterns[cue].pattern for cue in cues))
        only, but = _names_in(kept, groups, channels), _names_in(dropped, groups, channels)
        agencies = sorted(filter(is_agency, groups)) if channels else []
        but += agencies if has("agencies", dropped) else []
        agencies = [name for name in agencies if name not in but and has("agencies", kept)]
        return cls(
            only=tuple(name for name in dict.fromkeys([*only, *agencies]) if name not in but),
            but=tuple(dict.fromkeys(but)),
            agencies=tuple(agencies) if only else (),
        )

    def label(self, language: Language) -> str:
        if self.only:
            return " + ".join(self.only)
        return phrase("all_but", language, names=", ".join(self.but))

    def groups(self, period: Period) -> list[Group]:
        among = (group for group in period.groups if group.name in self.only or not self.only)
        return [group for group in among if group.name not in self.but]

    def sums(self, period: Period) -> list[PeriodFigures]:
        """One for each currency."""
        if not self:
            return list(period.totals)
        chosen = self.groups(period)
        by_currency = ([g for g in chosen if g.currency == t.currency] for t in period.totals)
        return [summed(groups) for groups in by_currency if groups]


def _names_in(text: str, groups: Collection[str], channels: bool) -> list[str]:
    """A rule set may call a usual channel by its name in either language."""
    names = named(text, groups)
    if channels:
        for usual in usual_channels(text):
            spelt = [group for group in sorted(groups) if usual in usual_channels(group)]
            names += [] if set(spelt) & set(names) else spelt or [usual]
    return names


def summed(groups: Sequence[Group]) -> PeriodFigures:
    counts = {
        count: sum(getattr(group, count) for group in groups)
        for count in ("rooms", "rooms_sold", "room_nights")
    }
    revenue, arr = _money((group.revenue for group in groups), counts["room_nights"])
    gross, gross_arr = _money((group.opera_revenue for group in groups), counts["room_nights"])
    return PeriodFigures(
        currency=groups[0].currency,
        **counts,
        revenue=revenue,
        arr=arr,
        opera_revenue=gross,
        opera_arr=gross_arr,
    )


def _money(revenues: Iterable[Decimal], nights: int) -> tuple[Decimal, Decimal | None]:
    """The sum, and its average in the same minor unit."""
    revenue = sum(revenues, Decimal(0))
    return revenue, (revenue / nights).quantize(revenue, ROUND_HALF_UP) if nights else None
