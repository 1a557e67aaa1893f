"""The channels, room types or rate codes that a question includes or leaves out."""

from collections.abc import Collection
from typing import Self

from counterfoil_contracts.arr_ingest.periods import Group, Period, PeriodFigures
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_text.names import leaving_out, named
from skills.hotel.arithmetic import add_up
from skills.hotel.cues import CHANNEL_CUES, is_agency, mentions, well_known_channels


class GroupFilter(Model):
    """An empty filter is false, and lets every group through."""

    only: tuple[str, ...] = ()
    but: tuple[str, ...] = ()
    agencies: tuple[str, ...] = ()
    """The names in `only` that count as one side of a comparison: "OTAs against direct"."""

    def __bool__(self) -> bool:
        return bool(self.only or self.but)

    @classmethod
    def parse(cls, message: str, groups: Collection[str], *, channels: bool) -> Self:
        cues = [*CHANNEL_CUES, "agencies"] if channels else []
        patterns = (mentions.patterns[cue].pattern for cue in cues)
        kept, dropped = leaving_out(message, groups, patterns)
        only, but = _names_in(kept, groups, channels), _names_in(dropped, groups, channels)
        agencies = sorted(filter(is_agency, groups)) if channels else []
        if mentions("agencies", dropped):
            but += agencies
        agencies = [name for name in agencies if name not in but and mentions("agencies", kept)]
        return cls(
            only=tuple(name for name in dict.fromkeys([*only, *agencies]) if name not in but),
            but=tuple(dict.fromkeys(but)),
            agencies=tuple(agencies) if only else (),
        )

    def label(self) -> Text:
        if self.only:
            return Text.verbatim(" + ".join(self.only))
        return Text("All but {names}", names=self.but)

    def groups(self, period: Period) -> list[Group]:
        included = (group for group in period.groups if group.name in self.only or not self.only)
        return [group for group in included if group.name not in self.but]

    def totals(self, period: Period) -> list[PeriodFigures]:
        """The sum of the matching groups, for each currency."""
        if not self:
            return list(period.totals)
        matching = self.groups(period)
        by_currency = ([g for g in matching if g.currency == t.currency] for t in period.totals)
        return [add_up(groups) for groups in by_currency if groups]


def _names_in(text: str, groups: Collection[str], channels: bool) -> list[str]:
    """A rule set may name a well-known channel in either language: "Ctrip" finds "携程"."""
    names = named(text, groups)
    for channel in well_known_channels(text) if channels else ():
        spellings = [group for group in sorted(groups) if channel in well_known_channels(group)]
        if not set(spellings) & set(names):
            names += spellings or [channel]
    return names
