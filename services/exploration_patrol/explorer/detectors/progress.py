"""Conversations that get nowhere."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile

from exploration_patrol.explorer.detectors.sighting import Sighting, quoted, times
from exploration_patrol.explorer.trail import Exchange, Trail
from exploration_patrol.explorer.words import CUES


def dead_ends(trail: Trail) -> Iterator[Sighting]:
    if trail.ending not in ("stuck", "hand_off", "cut_off"):
        return
    earnest = _before_any_detour(trail)
    handed_off = trail.ending == "hand_off" and len(earnest) == len(trail.in_earnest)
    if handed_off and not earnest[-1].reading.is_fallback:
        earnest = earnest[:-1]
    run = list(takewhile(lambda e: e.reading.is_fallback, reversed(earnest)))[::-1]
    fair = [exchange for exchange in run if exchange.move.plain and not _was_refused(exchange)]
    if len(run) >= (2 if handed_off else 3) and len(fair) >= len(run) - 1:
        summary = (
            f"did not understand me {times(len(run))} in a row, from {quoted(fair[0].move.text)}"
        )
        yield Sighting("dead_end", trail.scenario.goal.text, summary, run)


def loops(trail: Trail) -> Iterator[Sighting]:
    if trail.ending not in ("stuck", "cut_off"):
        return
    earnest = _before_any_detour(trail)
    if any(map(_was_refused, earnest)) or any(map(_was_a_stab, pairwise(earnest))):
        return
    rounds: defaultdict[str, list[Exchange]] = defaultdict(list)
    for exchange in earnest:
        if not exchange.reading.is_fallback:
            rounds[exchange.reading.gist].append(exchange)
    again = [same for same in rounds.values() if len(same) > 1]
    if not any(earnest[-1] in same for same in again):
        return
    longest = max(again, key=len)
    # One question over and over, with a reason each time, is a value that the target won't take.
    if len(again) == 1 and longest[-1].reading.ask and not _is_unexplained(longest[-1]):
        return
    if len(longest) >= 3 or len(again) >= 3:
        summary = f"came back to {quoted(longest[-1].reading.reply)} {times(len(longest))}"
        yield Sighting("loop", trail.scenario.goal.text, summary, longest)


def repeated_questions(trail: Trail) -> Iterator[Sighting]:
    earnest = _before_any_detour(trail)
    asking: defaultdict[str, list[Exchange]] = defaultdict(list)
    for exchange in trail.exchanges[: trail.exchanges.index(earnest[-1]) + 1] if earnest else ():
        if ask := exchange.reading.ask:
            asking[ask.facts[0].label].append(exchange)
    for label, asks in asking.items():
        for before, again in pairwise(asks):
            if _asks_needlessly(trail, before, again):
                answer = trail.exchanges[trail.exchanges.index(before) + 1]
                shown = [key for key, _ in groupby([before, answer, again])]
                summary = f"asked for my {label} {times(len(asks))}, though I had given it"
                yield Sighting("repeated_question", label, summary, shown)


def _asks_needlessly(trail: Trail, before: Exchange, again: Exchange) -> bool:
    first, second = before.reading.ask, again.reading.ask
    assert first is not None
    assert second is not None
    answer, *later = trail.exchanges[trail.exchanges.index(before) + 1 :]
    if answer.move.act != "answer" or not _was_taken(answer):
        return False
    if not answer.move.plain:  # unless it was taken, and the very same question comes back later
        went_on = again is not answer and answer.reading.ask and not answer.reading.explains
        return (
            bool(went_on)
            and first.question == second.question
            and not any(f.made_up for f in again.held)
        )
    if answer.reading.has("rejection") or again.reading.has("rejection"):
        return False
    if len(first.facts) > 1 and first.question == second.question and again is answer:
        return False
    qualifiers = [{m[0] for m in CUES["qualifier"].finditer(a.question)} for a in (first, second)]
    if first.question != second.question and (not second.sure or qualifiers[1] - qualifiers[0]):
        return False
    # New words may have been meant for a fact that the explorer then never gave.
    never_given = trail.exchanges[-1].reading.standing.unsaid and trail.ending != "cut_off"
    if first.question != second.question and never_given and not again.reading.has("again"):
        return False
    if again is not answer:
        return not answer.reading.is_fallback
    if later and later[0].move.text == answer.move.text and not later[0].reading.is_fallback:
        following = later[0].reading.ask
        if following is None or following.facts[0].label != second.facts[0].label:
            return True  # the very same answer was good enough the second time
    never_taken = trail.ending == "stuck" and again.reading.is_fallback
    return second.sure and (never_taken or _is_unexplained(again))


def _is_unexplained(exchange: Exchange) -> bool:
    reading = exchange.reading
    echoed = any(fact in reading.echoes for fact in exchange.move.facts)
    return exchange.move.plain and (echoed or not reading.explains)


def _was_taken(exchange: Exchange) -> bool:
    return {*exchange.move.facts} <= {*exchange.held}


def _was_refused(exchange: Exchange) -> bool:
    return bool(exchange.move.facts) and exchange.reading.has("rejection")


def _was_a_stab(pair: tuple[Exchange, Exchange]) -> bool:
    """The target asked something, and the explorer did not know what."""
    asked, answered = pair
    wanted = asked.reading.requests or asked.reading.options
    if answered.move.act == "agree":
        is_due = asked.reading.has("confirmation") and not asked.reading.standing.unsaid
        return not (is_due or asked.reading.is_recap)
    if asked.reading.ask and asked.reading.ask.footing == "blind":
        return not _was_taken(answered)
    # A statement that comes back with a remark before it was a prompt after all.
    prompted = asked.reading.text != answered.reading.text and not _was_taken(answered)
    return answered.move.act == "guess" and bool(wanted or prompted)


def _before_any_detour(trail: Trail) -> list[Exchange]:
    """After a correction, a target may fairly go over its questions again."""
    return list(takewhile(lambda exchange: exchange.move.act != "correct", trail.in_earnest))
