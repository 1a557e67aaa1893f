"""How well verdicts agree with cases whose answers are known."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from counterfoil_contracts.supervisor_router.decisions import Verdict
from counterfoil_contracts.supervisor_router.trials import Case, Confusion, Scores
from supervisor_router.deciding.router import Router, target_of
from supervisor_router.deciding.situation import Situation

_CONFUSIONS = 50
_QUOTED_CHARACTERS = 200


def situation_of(case: Case) -> Situation:
    return Situation.of(case.query, case.history)


def is_switch(case: Case) -> bool:
    return bool(case.agent) and situation_of(case).previous_agent() not in (None, case.agent)


def evaluate(router: Router, cases: Sequence[Case]) -> Scores:
    return scores_of([(case, router.decide(situation_of(case)).verdict) for case in cases])


def scores_of(decided: Sequence[tuple[Case, Verdict]]) -> Scores:
    marked, confused = [], defaultdict(list)
    for case, verdict in decided:
        expected, got = case.agent or "out_of_scope", target_of(verdict)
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
        clarified=_share(verdict.outcome == "clarify" for _, verdict in decided) or 0,
        confusions=tuple(sorted(confusions, key=lambda c: -c.count)[:_CONFUSIONS]),
        degraded=any(verdict.degraded for _, verdict in decided),
    )


def _share(marks: Iterable[bool]) -> float | None:
    listed = list(marks)
    return round(fmean(listed), 4) if listed else None
