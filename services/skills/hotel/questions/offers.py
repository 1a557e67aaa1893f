"""Answers a question that gets no figures with the reason, and the nearest one that would."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from counterfoil_contracts.arr_ingest.figure_labels import METRICS
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import RiskFlag, SuggestedAction
from counterfoil_skills import Reply
from skills.hotel.figure_tools import HotelValues
from skills.hotel.questions.notes import BREAKDOWNS
from skills.hotel.questions.plan import Plan, plan_of
from skills.hotel.questions.question import Question, Unanswerable
from skills.hotel.scope import ScopeReading

_MAX_NAMED_HOTELS = 5


def refusal(why: Unanswerable, offer: Text | None = None) -> Reply:
    offered = offer and Text("I can answer this: “{question}”", question=offer)
    return Reply(
        answer=Text.lines([why.reason, offered or ""]),
        status="blocked",
        risk_flags=(RiskFlag(code=why.code, level="block", detail=why.reason),),
        suggested_actions=(SuggestedAction(label=offer, message=offer),) if offer else (),
    )


def nearest(
    question: Question, scope: ScopeReading, values: Mapping[str, HotelValues]
) -> Text | None:
    """None if the message names no period or no figure, since an offer would make them up."""
    periods = scope.periods[:1]
    for simpler in _simpler(question) if scope.hotels and periods and question.measures else ():
        with suppress(Unanswerable):
            return _asking_for(plan_of(simpler, scope.hotels, periods, values, scope.today), scope)
    return None


def _simpler(question: Question) -> Iterator[Question]:
    """From the nearest to the furthest. None has a comparison, a ranking or an exclusion."""
    choices = tuple(choice for choice in question.choices if not choice.exclude)
    by = tuple(name for name in question.by if name != "quarter")[:2]
    kept = Question(measures=question.measures, by=by, choices=choices)
    yield kept
    yield kept.but(measures=("room_nights", "revenue"))
    yield kept.but(choices=(), by=by or (("channel",) if choices else ()))
    yield kept.but(choices=(), by=())


def _asking_for(plan: Plan, scope: ScopeReading) -> Text:
    codes = [hotel.property for hotel in scope.hotels]
    parts = [
        *(codes if len(codes) <= _MAX_NAMED_HOTELS else scope.properties),
        *(selection.label for selection in plan.layout.selections),
        *(METRICS[metric] for metric in plan.metrics[: len(plan.question.measures) or 1]),
        *(BREAKDOWNS[name] for name in plan.layout.by if name != "property"),
        str(plan.sections[0].periods[0]),
    ]
    return Text("{names}", names=parts)
