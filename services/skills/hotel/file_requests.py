"""Reads the hotels, the periods and the channels of a request for a file, for the report skill."""

from dataclasses import dataclass
from datetime import date

from counterfoil_contracts.arr_ingest.figures import Filter
from counterfoil_contracts.arr_ingest.properties import KnownProperty
from counterfoil_skills import AgentTurn, Reply
from counterfoil_text.calendar import Days
from skills.hotel.questions.offers import refusal
from skills.hotel.questions.parser import choices_in, left_over
from skills.hotel.questions.question import CHOICE_KINDS, Unanswerable
from skills.hotel.questions.reading import read_message, read_terms
from skills.hotel.questions.refusals import OVERLAP, not_understood, phrases_at
from skills.hotel.questions.terms import Term, names_of
from skills.hotel.questions.values import select
from skills.hotel.scope import Scope

# What any file accounts for, by a term's kind or by its kind and name.
_ACCOUNTED_FOR = {
    *(
        "own",
        "filler",
        "link",
        "hotel",
        "everywhere",
        "negation",
        "unknown",
        "basis",
        *CHOICE_KINDS,
    ),
    *("measure headline", "by property", "option latest", "option follows", "option breakdown"),
}


@dataclass(frozen=True)
class FileRequest:
    hotels: tuple[KnownProperty, ...]
    today: date
    filters: tuple[Filter, ...]
    """One for each channel, company or code that it names, as the hotels spell them."""
    bases: tuple[str, ...]
    """Those that it names, such as `departure`."""
    scope: Scope

    @property
    def periods(self) -> tuple[Days, ...]:
        return self.scope.periods


async def read_file_request(
    turn: AgentTurn, own_words: str, earlier: str = ""
) -> FileRequest | Reply:
    """`own_words` lists what the file accounts for. A reply says what stands in its way."""
    scope = await read_message(turn, earlier)
    if isinstance(scope, Reply):
        return scope
    terms, values = await read_terms(turn, scope, own_words)
    try:
        unused = (place for place, term in enumerate(terms) if not _is_accounted_for(term))
        if places := {*left_over(terms, scope), *unused}:
            message = f"{turn.request.message}\n{earlier}"
            raise not_understood(phrases_at(places, terms, message), message)
        if scope.dates.series:  # a file has none
            raise Unanswerable(OVERLAP)
        filters = tuple(select(choice, values).filter for choice in choices_in(terms))
    except Unanswerable as why:
        return refusal(why)
    if scope.clarification:
        return Reply(answer=scope.clarification, status="blocked")
    return FileRequest(scope.hotels, scope.today, filters, names_of(terms, "basis"), scope.scope())


def _is_accounted_for(term: Term) -> bool:
    return not _ACCOUNTED_FOR.isdisjoint((term.kind, f"{term.kind} {term.name}"))
