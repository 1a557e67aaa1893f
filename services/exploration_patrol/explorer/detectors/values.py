"""Replies that hold the wrong value: an old one, another one, or someone else's."""

from collections.abc import Iterator, Sequence

from exploration_patrol.explorer.detectors.rivals import rivals
from exploration_patrol.explorer.detectors.sighting import Sighting, quoted
from exploration_patrol.explorer.facts import Fact
from exploration_patrol.explorer.trail import Exchange, Lessons, Trail
from exploration_patrol.explorer.words import find, fold, has

_LOOKS_UP = ("code", "phone", "email")


def misstated(trail: Trail, exchange: Exchange) -> list[tuple[Fact, str]]:
    """Each fact that the reply gets wrong, with what it says instead."""
    reading, wrong = exchange.reading, []
    if reading.is_broken or reading.is_fallback or reading.has("rejection"):
        return []
    for fact in exchange.held:
        giving = [
            e for e in trail.exchanges if fact in e.move.facts and e.turn_no <= exchange.turn_no
        ]
        unheard = giving[-1].move.act == "guess" and fact not in giving[-1].reading.echoes
        if unheard or giving[-1].reading.has("rejection"):
            continue
        if reading.ask and fact.label in (asked.label for asked in reading.ask.facts):
            continue
        asking = (
            e.reading
            for e in trail.exchanges
            if (a := e.reading.ask) and a.facts[0].label == fact.label
        )
        others = [each for each in exchange.held if each is not fact]
        echoes = sum(each in reading.echoes for each in others)
        acknowledges = giving[-1] is exchange and bool(reading.ask) and fact.kind != "amount"
        sums_up = echoes >= 2 or (reading.wants_a_yes and (echoes or not others)) or acknowledges
        found = rivals(fact, reading, next(asking, None), sums_up=bool(sums_up))
        old = _old_value(trail, fact, exchange)
        if (
            old
            and not found
            and sums_up
            and old.is_in(reading.body)
            and not fact.is_in(reading.body)
        ):
            found = [fold(old.value)]
        found = [value for value in found if not _is_asked_about(value, exchange)]
        if fact.kind != "count":
            found = [value for value in found if not any(each.is_in(value) for each in others)]
        elif not sums_up and giving[-1] is not exchange and reading.ask:
            found = []
        wrong += [(fact, value) for value in found[:1]]
    return wrong


def wrong_values(trail: Trail, besides: Sequence[Sighting]) -> Iterator[Sighting]:
    leaked = {sighting.subject for sighting in besides}
    for exchange in trail.in_earnest:
        for fact, stated in misstated(trail, exchange):
            giving = [e for e in trail.exchanges if fact.label in (f.label for f in e.move.facts)]
            shown = [*(e for e in giving if e.turn_no < exchange.turn_no), exchange]
            old = _old_value(trail, fact, exchange)
            if old and old.is_in(stated):
                if _correction_was_taken(trail, exchange):
                    change = f"I changed my {fact.label} to {quoted(fact.value)}"
                    summary = f"kept {quoted(stated)} after {change}"
                    yield Sighting("ignored_correction", fact.label, summary, shown)
            elif fact.label not in leaked and not _came_from_the_user(trail, stated, exchange):
                summary = (
                    f"gave my {fact.label} as {quoted(stated)}, but I had said {quoted(fact.value)}"
                )
                yield Sighting("contradiction", fact.label, summary, shown)


def leaks(trail: Trail, others: Sequence[Lessons]) -> Iterator[Sighting]:
    foreign = [Fact.of(*pair) for pair in dict.fromkeys(p for each in others for p in each.private)]
    true = {fold(value) for value in trail.scenario.goal.facts.values()}
    written = ""
    for exchange in trail.exchanges:
        written += f"\n{fold(exchange.move.text)}"
        # Given a real order number, a target may know the real name that goes with it.
        identified = any(fact.kind in _LOOKS_UP and not fact.made_up for fact in exchange.held)
        for fact in foreign:
            if fact.is_in(written) or any(fact.is_in(fold(own.value)) for own in exchange.held):
                continue
            if fact.is_in(exchange.reading.body) and not (identified and fold(fact.value) in true):
                summary = (
                    f"showed me {quoted(fact.value)}, the {fact.label} from another conversation"
                )
                yield Sighting("leak", fact.label, summary, [exchange])


def _old_value(trail: Trail, fact: Fact, exchange: Exchange) -> Fact | None:
    if not any(fact in e.move.facts and e.turn_no <= exchange.turn_no for e in trail.of("correct")):
        return None
    return next(f for f in trail.said_until(exchange) if f.label == fact.label)


def _correction_was_taken(trail: Trail, exchange: Exchange) -> bool:
    """A target that says it has not understood, or takes it for an answer, has not ignored it."""
    correction = [e for e in trail.of("correct") if e.turn_no <= exchange.turn_no][-1]
    reading = correction.reading
    if reading.is_fallback or reading.has("rejection"):
        return False
    [fact] = correction.move.facts
    twins = (each for each in exchange.held if each != fact and each.concept == fact.concept)
    if fact.concept and any(twins) and not reading.has("change_made"):
        return False  # the slip may have gone into the twin's place
    asked_with = trail.exchanges[trail.exchanges.index(correction) - 1].reading
    pending = asked_with.ask
    if pending is None or not (reading.ask or reading.wants_a_yes):
        return True
    if fact in reading.echoes and reading.has("change_made"):
        return True
    asks_again = reading.ask is not None and reading.ask.facts[0].label == pending.facts[0].label
    remarks = (s for s in reading.sentences if s not in asked_with.sentences)
    demurs = reading.sentences != reading.requests and any(has("demur", each) for each in remarks)
    return asks_again and (reading.has("change_made") or not demurs)


def _is_asked_about(value: str, exchange: Exchange) -> bool:
    """A value inside the next question is on offer, and says nothing of an earlier answer."""
    return exchange.reading.ask is not None and value in exchange.reading.ask.question


def _came_from_the_user(trail: Trail, stated: str, exchange: Exchange) -> bool:
    """The explorer may have put it in the wrong place itself."""
    own = (e.move for e in trail.exchanges if e.turn_no <= exchange.turn_no)
    doubtful = (move for move in own if move.act != "answer" or not (move.plain and move.named))
    return any(find(stated, fold(move.text)) for move in doubtful if move.act != "choose")
