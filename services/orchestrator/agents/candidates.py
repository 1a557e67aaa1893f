"""Settles which of the router's candidates gets a message, once each has said how it fits."""

from collections.abc import Sequence
from dataclasses import dataclass

from counterfoil_contracts.supervisor_router.decisions import Decision
from counterfoil_skills import Fit

# Thresholds on the router's margins, which are 0 at the edge of a card's scope.
_PLAUSIBLE = -0.15
_PLAUSIBLE_SECOND = -0.35  # a card that fits pushes the others down, above all the small ones
_CLOSE = 0.15


@dataclass(frozen=True)
class Bid:
    """How an agent would take a message."""

    agent: str
    fit: Fit
    margin: float | None = None
    allowed: bool = True
    """Whether the account may call what answering needs."""
    asked: bool = False
    """Whether this agent's last answer was a question."""


def plausible(decision: Decision, previous: str | None) -> list[str]:
    """The agents that may be offered the message, in the router's order."""
    by_rule = decision.basis.kind not in ("cards", "history")
    if decision.outcome == "out_of_scope" and by_rule:
        return []
    if decision.outcome == "clarify" and by_rule:
        return [candidate.agent for candidate in decision.candidates]
    margins = {c.agent: c.margin for c in decision.candidates if c.margin is not None}
    least = _PLAUSIBLE_SECOND if margins.get(decision.agent or "", -1) >= 0 else _PLAUSIBLE
    near = (agent for agent, margin in margins.items() if margin >= least)
    return list(dict.fromkeys(filter(None, (decision.agent, *near, previous))))


def settle(decision: Decision, bids: Sequence[Bid], previous: str | None) -> list[Bid]:
    """One bid wins. With several or none, the person is asked. `bids` follow `plausible`."""
    if decision.outcome == "clarify" and decision.basis.kind != "cards":
        return list(bids)
    takers = [bid for bid in bids if _takes(bid, bid.agent in (decision.agent, previous))]
    if not takers:
        return []
    first = takers[0]
    close = [bid for bid in takers if _is_close(bid, first)]
    close = [bid for bid in close if bid.allowed and bid.fit >= first.fit] or close
    if sure := [bid for bid in close if bid.fit == Fit.SURE]:
        return sure if decision.outcome == "clarify" else sure[:1]
    return [next((bid for bid in takers if bid.asked), close[0])]


def settle_alone(bids: Sequence[Bid], previous: str | None) -> list[Bid]:
    """Without the router, a message goes to the skills that are sure, or else stays."""
    sure = [bid for bid in bids if bid.fit == Fit.SURE]
    sure = [bid for bid in sure if bid.allowed] or sure
    return sure or [bid for bid in bids if bid.agent == previous and bid.fit]


def _takes(bid: Bid, is_expected: bool) -> bool:
    in_scope = bid.margin is not None and bid.margin >= 0
    return bid.fit >= (Fit.POSSIBLE if is_expected or in_scope else Fit.SURE)


def _is_close(bid: Bid, first: Bid) -> bool:
    if bid is first:
        return True
    if bid.margin is None or first.margin is None:
        return False
    return bid.margin >= first.margin - _CLOSE
