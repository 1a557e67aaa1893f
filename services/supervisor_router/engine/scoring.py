"""Scores routing choices against labelled cases."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from counterfoil_contracts.supervisor_router.decisions import RouteChoice
from counterfoil_contracts.supervisor_router.trials import Case, Confusion, Scores
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.router import Router, target_of

_CONFUSIONS = 50
_QUOTED_CHARACTERS = 200


def request_of(case: Case) -> RoutingRequest:
    return RoutingRequest.of(case.query, case.history)


def is_switch(case: Case) -> bool:
    return bool(case.agent) and request_of(case).previous_agent() not in (None, case.agent)


def evaluate(router: Router, cases: Sequence[Case]) -> Scores:
    return scores_of([(case, router.decide(request_of(case)).choice) for case in cases])


def scores_of(decided: Sequence[tuple[Case, RouteChoice]]) -> Scores:
    marked, confused = [], defaultdict(list)
    for case, choice in decided:
        expected, got = case.agent or "out_of_scope", target_of(choice)
        marked.append((case, got == expected))
        if got != expected:
            confused[expected, got].append(case.query[:_QUOTED_CHARACTERS])
    confusions = (
        Confusion(expected=expected, got=got, count=len(queries), example=queries[0])
        for (expected, got), queries in confused.items()
    )
    return Scores(
        cases=len(decided),
        accuracy=_share(right for _, right in marked) or 0,
        in_scope=_share(right for case, right in marked if case.agent),
        out_of_scope_recall=_share(right for case, right in marked if not case.agent),
        switches=_share(right for case, right in marked if is_switch(case)),
        clarified=_share(choice.outcome == "clarify" for _, choice in decided) or 0,
        confusions=tuple(sorted(confusions, key=lambda c: -c.count)[:_CONFUSIONS]),
        degraded=any(choice.degraded for _, choice in decided),
    )


def _share(marks: Iterable[bool]) -> float | None:
    listed = list(marks)
    return round(fmean(listed), 4) if listed else None
