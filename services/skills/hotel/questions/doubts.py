"""Rules that stop a message whose words are all known, but could be those of another question."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import combinations, pairwise

from counterfoil_contracts.i18n import Text
from skills.hotel.cues import mentions
from skills.hotel.questions.parser import KINDS_OF_ROOM, OF_ALL_ROOMS, left_over
from skills.hotel.questions.question import CHOICE_KINDS, RATIO_MEASURES, Question, Unanswerable
from skills.hotel.questions.refusals import OVERLAP, cannot_tell, not_understood, phrases_at
from skills.hotel.questions.terms import Term, names_of
from skills.hotel.scope import ScopeReading

WHICH_FIGURE = Text("Which figure? For example: occupancy, ADR, or revenue by channel.")

_WEEK = 7
_AMOUNTS = {"revenue", "adr", "revpar", "room_nights", "commission"}


@dataclass(frozen=True)
class Said:
    message: str
    terms: list[Term]
    scope: ScopeReading
    question: Question

    def names(self, kind: str) -> set[str]:
        return {*names_of(self.terms, kind)}

    @property
    def compares_periods(self) -> bool:
        """Whether the periods are set against each other, and not each against something else."""
        question = self.question
        has_sides = len(question.choices) > 1 or len(self.names("hotel")) > 1
        if {*question.comparisons} - {"last_year"} or (has_sides and not question.has_baseline):
            return False
        is_a_part = question.choices or {*question.by} - {"property"}
        is_a_share = "share" in question.options and not is_a_part
        compares = "compares" in question.options or question.is_a_change or is_a_share
        return compares and len(self.scope.periods) > 1

    def in_one_phrase(self, some: Collection[str], others: Collection[str]) -> bool:
        """Whether two measures have no "and" between them, and so one may qualify the other."""
        names = (term.name for term in self.terms if term.kind in ("measure", "link"))
        return any(
            (a in some and b in others) or (b in some and a in others) for a, b in pairwise(names)
        )


def check_words(said: Said) -> None:
    """Raises unless every term has a part in the question, and only one."""
    if beyond := names_of(said.terms, "cannot"):
        raise cannot_tell(beyond[0])
    if places := [*left_over(said.terms, said.scope)]:
        if unclear := said.scope.clarification:  # the words may be a part of the date
            raise Unanswerable(unclear, "not_understood")
        raise not_understood(phrases_at(places, said.terms, said.message), said.message)
    for applies, reason in _DOUBTS:
        if applies(said):
            raise Unanswerable(reason) if isinstance(reason, Text) else cannot_tell(reason)


def _booked_on_a_past_day(said: Said) -> bool:
    """As in "rooms booked yesterday", and "how many bookings came in today?"."""
    periods, today = said.scope.dates.periods[:1], said.scope.today
    is_past = any(days.last < today for days in periods)
    is_recent = any(days.count <= _WEEK and days.first <= today for days in periods)
    return (
        mentions("booked_today", said.message)
        or (is_past and mentions("booked", said.message))
        or (is_recent and "bookings" in said.names("measure") and mentions("taken", said.message))
    )


def _sold_in_one_period_for_another(said: Said) -> bool:
    """As in "what did we sell yesterday for January?"."""
    lengths = [days.count for days in said.scope.dates.periods]
    is_related = said.names("link") or said.question.comparisons or said.question.options
    is_of_sales = not {"rooms_sold", "bookings", "room_nights"}.isdisjoint(said.names("measure"))
    return is_of_sales and not is_related and max(lengths, default=0) > 2 * min(lengths, default=0)


def _forecast_of_the_past(said: Said) -> bool:
    """Without the day of that forecast, the answer would be what really happened."""
    is_past = any(days.last < said.scope.today for days in said.scope.periods[:1])
    return is_past and mentions("forecast", said.message) and not said.question.as_of


def _outcome_of_nights_to_come(said: Said) -> bool:
    """As in "where will June finish?", which is more than what is on the books today."""
    is_open = any(days.last > said.scope.today for days in said.scope.periods[:1])
    return is_open and mentions("outcome", said.message)


def _change_since(said: Said) -> bool:
    """As in "has ADR risen since July?", which is not July to today against the months before."""
    question = said.question
    is_alone = len(said.scope.periods) == 1 and not (question.comparisons or question.by_time)
    return is_alone and question.asks_for_change and mentions("from_then_on", said.message)


def _overlapping_periods(said: Said) -> bool:
    pairs = combinations(said.scope.periods, 2)
    return said.compares_periods and any(one.overlaps(other) for one, other in pairs)


def _sums_of_unlike_periods(said: Said) -> bool:
    """A day's rate can be compared with a month's, but not its revenue."""
    lengths, question = [days.count for days in said.scope.periods], said.question
    has_sums = not question.measures or {*question.measures} - RATIO_MEASURES
    is_of_sums = bool(has_sums) and "per_day" not in question.options
    return said.compares_periods and is_of_sums and max(lengths) > 2 * min(lengths)


def _usual_without_a_weekend(said: Said) -> bool:
    """平时 is the weekdays beside 周末, and otherwise "usually"."""
    return mentions("usually", said.message) and "weekend" not in said.names("weekdays")


def _arrived_so_far(said: Said) -> bool:
    is_today = [str(days) for days in said.scope.periods] == [str(said.scope.today)]
    counts_moves = not said.names("measure").isdisjoint(("arrivals", "departures"))
    return is_today and counts_moves and mentions("so_far_today", said.message)


def _amount_of_a_kind_of_room(said: Said) -> bool:
    """As in "the value of no-shows", which is not the revenue beside the no-shows."""
    return said.in_one_phrase(KINDS_OF_ROOM, _AMOUNTS)


def _share_of_another_measure(said: Said) -> bool:
    """As in "what share was cancelled?", and "commission as a percentage of revenue"."""
    measures = said.names("measure")
    of_all_rooms = not said.names("by") and not OF_ALL_ROOMS.isdisjoint(measures)
    of_revenue = said.in_one_phrase({"commission"}, {"revenue"})
    return "share" in said.names("option") and (of_all_rooms or of_revenue)


def _average_of_something_else(said: Said) -> bool:
    """A sum is averaged only by the day. Ctrip's average may be by the night or by the booking."""
    question = said.question
    if "per_day" not in question.options or question.names_a_ratio:
        return False
    is_a_follow_up = said.names("option").isdisjoint(("average", "per_day"))
    if is_a_follow_up or mentions("by_the_day", said.message):
        return False
    is_of_bookings = "commission" in question.measures or any(
        choice.kind != "weekdays" for choice in question.choices
    )
    return is_of_bookings or not {*question.by} <= {"property", "weekday", "day"}


def _payment_without_a_figure(said: Said) -> bool:
    """Guests pay a rate or a sum, and a hotel pays commission."""
    names_a_figure = {"commission", "adr", "arr"} & {*said.question.measures}
    return mentions("pays", said.message) and not names_a_figure


def _rest_of_the_budget(said: Said) -> bool:
    return "rooms_left" in said.names("measure") and "budget" in said.names("comparison")


def _size_of_the_budget(said: Said) -> bool:
    return mentions("size_of_the_budget", said.message)


def _one_hotel_ranked(said: Said) -> bool:
    """As in "is London our best hotel?", where London alone would always be."""
    is_ranked = said.names("extreme") and "property" in said.question.by
    return bool(is_ranked and said.names("hotel")) and len(said.scope.hotels) == 1


def _two_rankings(said: Said) -> bool:
    """As in "the best week and the worst day"."""
    return len(said.names("extreme")) > 1 and len(said.names("by") - {"property"}) > 1


def _whole_beside_a_part(said: Said) -> bool:
    """As in "revenue with and without groups"."""
    return bool(said.question.choices) and mentions("whole_and_part", said.message)


def _two_questions(said: Said) -> bool:
    """Only if a part of one would wrongly apply to the other."""
    measures = said.names("measure")
    if not mentions("another_question", said.message):
        return False
    if len(measures) < 2 and "compares" in said.names("option"):
        return False
    narrows = any(term.kind in ("by", "extreme", *CHOICE_KINDS) for term in said.terms)
    several = len(said.scope.dates.periods) > 1 or len(said.names("hotel")) > 1
    return several or (narrows and len(measures - {"headline"}) > 1)


_WITH_WHAT = Text("Compared with what? Name another period, last year or the budget.")
_UNLIKE = Text(
    "Those periods differ too much in length to compare their sums. Name two that are alike, or "
    "ask for the average per day."
)
_ONE_AT_A_TIME = Text("That is more than one question. Please ask one at a time.")

# Each rule with its reason, or with the name of one in refusals.py.
_DOUBTS: tuple[tuple[Callable[[Said], bool], Text | str], ...] = (
    (_booked_on_a_past_day, "booking_date"),
    (_sold_in_one_period_for_another, "booking_date"),
    (_forecast_of_the_past, Text("The forecast of which day? For example: as of 1 March.")),
    (_outcome_of_nights_to_come, "advice"),
    (_change_since, _WITH_WHAT),
    (_usual_without_a_weekend, _WITH_WHAT),
    (_overlapping_periods, OVERLAP),
    (_sums_of_unlike_periods, _UNLIKE),
    (_arrived_so_far, Text("I know how many are due today, but not how many have come or gone.")),
    (_share_of_another_measure, "ratio"),
    (_average_of_something_else, "average"),
    (_amount_of_a_kind_of_room, "kind_of_room"),
    (_payment_without_a_figure, WHICH_FIGURE),
    (_rest_of_the_budget, Text("Ask for revenue or rooms against the budget, to see the gap.")),
    (_size_of_the_budget, Text("I can rank by the gap to the budget, but not by its size.")),
    (_one_hotel_ranked, Text("To rank hotels, name several of them, or none.")),
    (_two_rankings, _ONE_AT_A_TIME),
    (_whole_beside_a_part, _ONE_AT_A_TIME),
    (_two_questions, _ONE_AT_A_TIME),
)
