"""Detects wrong values in replies: ignored corrections, contradictions and leaks."""

from collections.abc import Iterator, Sequence

from counterfoil_contracts.i18n import Text
from exploration_patrol.explorer.detectors.conflicts import conflicting_values
from exploration_patrol.explorer.detectors.detection import Detection, label_text, quoted
from exploration_patrol.explorer.detectors.swallowed import swallowed
from exploration_patrol.explorer.detectors.swaps import swaps
from exploration_patrol.explorer.facts import GoalFact
from exploration_patrol.explorer.lexicon import find, fold, has
from exploration_patrol.explorer.transcript import Observations, Transcript, TranscriptTurn

_IDENTIFYING_KINDS = ("code", "phone", "email")


def misstated(transcript: Transcript, turn: TranscriptTurn) -> list[tuple[GoalFact, str]]:
    """Each fact that the reply gets wrong, with what it says instead."""
    analysis, wrong = turn.analysis, []
    if analysis.is_broken or analysis.is_fallback or analysis.has("rejection"):
        return []
    for fact in turn.held:
        giving = transcript.giving(fact, turn)
        unheard = giving.move.act == "guess" and fact not in giving.analysis.echoes
        if unheard or giving.analysis.has("rejection"):
            continue
        if analysis.ask and fact.label in (asked.label for asked in analysis.ask.facts):
            continue
        asking = (
            t.analysis
            for t in transcript.turns
            if (a := t.analysis.ask) and a.facts[0].label == fact.label
        )
        others = [each for each in turn.held if each is not fact]
        echoes = sum(each in analysis.echoes for each in others)
        acknowledges = giving is turn and bool(analysis.ask) and fact.kind != "amount"
        sums_up = echoes >= 2 or (analysis.wants_a_yes and (echoes or not others)) or acknowledges
        found = conflicting_values(fact, analysis, next(asking, None), sums_up=bool(sums_up))
        old = _old_value(transcript, fact, turn)
        if (
            old
            and not found
            and sums_up
            and old.is_in(analysis.body)
            and not fact.is_in(analysis.body)
        ):
            found = [fold(old.value)]
        found = [value for value in found if not _is_asked_about(value, turn)]
        if fact.kind != "count":
            found = [value for value in found if not any(each.is_in(value) for each in others)]
        elif not sums_up and giving is not turn and analysis.ask:
            found = []
        wrong += [(fact, value) for value in found[:1]]
    return wrong


def wrong_values(transcript: Transcript, besides: Sequence[Detection]) -> Iterator[Detection]:
    leaked = {detection.subject for detection in besides}
    for turn in transcript.real_turns:
        for fact, stated in misstated(transcript, turn):
            if fact.label in _misplaced(transcript, turn):
                continue
            giving = [t for t in transcript.turns if fact.label in (f.label for f in t.move.facts)]
            shown = [*(t for t in giving if t.turn_no < turn.turn_no), turn]
            words = {
                "label": label_text(fact.label, transcript),
                "stated": quoted(stated),
                "value": quoted(fact.value),
            }
            old = _old_value(transcript, fact, turn)
            if old and old.is_in(stated):
                if _correction_was_taken(transcript, turn):
                    summary = Text("kept {stated} after I changed my {label} to {value}", **words)
                    yield Detection("ignored_correction", fact.label, summary, shown)
            elif fact.label not in leaked and not _came_from_the_user(transcript, stated, turn):
                summary = Text("gave my {label} as {stated}, but I had said {value}", **words)
                yield Detection("contradiction", fact.label, summary, shown)


def leaks(transcript: Transcript, others: Sequence[Observations]) -> Iterator[Detection]:
    foreign = [
        GoalFact.of(*pair) for pair in dict.fromkeys(p for each in others for p in each.private)
    ]
    true = {fold(value) for value in transcript.scenario.goal.facts.values()}
    written = ""
    for turn in transcript.turns:
        written += f"\n{fold(turn.move.text)}"
        # Given a real order number, a target may know the real name that goes with it.
        identified = any(fact.kind in _IDENTIFYING_KINDS and not fact.made_up for fact in turn.held)
        for fact in foreign:
            if fact.is_in(written) or any(fact.is_in(fold(own.value)) for own in turn.held):
                continue
            if fact.is_in(turn.analysis.body) and not (identified and fold(fact.value) in true):
                summary = Text(
                    "showed me {value}, the {label} from another conversation",
                    value=quoted(fact.value),
                    label=label_text(fact.label, transcript),
                )
                yield Detection("leak", fact.label, summary, [turn])


def _misplaced(transcript: Transcript, turn: TranscriptTurn) -> set[str]:
    """The labels of the facts whose wrong values another kind of finding explains."""
    swapped = (fact for swap in swaps(transcript, turn) for fact in (swap.one, swap.other))
    taken = list(swallowed(transcript, turn))
    lost = (fact for each in taken for fact in (each.field, *each.said.move.facts) if fact)
    return {fact.label for fact in (*swapped, *lost)}


def _old_value(transcript: Transcript, fact: GoalFact, turn: TranscriptTurn) -> GoalFact | None:
    if not any(
        fact in t.move.facts and t.turn_no <= turn.turn_no for t in transcript.of("correct")
    ):
        return None
    return next(f for f in transcript.said_until(turn) if f.label == fact.label)


def _correction_was_taken(transcript: Transcript, turn: TranscriptTurn) -> bool:
    """False if the target did not understand the correction, or took it for an answer."""
    correction = [t for t in transcript.of("correct") if t.turn_no <= turn.turn_no][-1]
    analysis = correction.analysis
    if analysis.is_fallback or analysis.has("rejection"):
        return False
    [fact] = correction.move.facts
    same_concept = (each for each in turn.held if each != fact and each.concept == fact.concept)
    if fact.concept and any(same_concept) and not analysis.has("change_made"):
        return False  # the target may have stored the wrong value as the other fact
    asked_with = transcript.turns[transcript.turns.index(correction) - 1].analysis
    pending = asked_with.ask
    if pending is None or not (analysis.ask or analysis.wants_a_yes):
        return True
    if fact in analysis.echoes and analysis.has("change_made"):
        return True
    asks_again = analysis.ask is not None and analysis.ask.facts[0].label == pending.facts[0].label
    remarks = (s for s in analysis.sentences if s not in asked_with.sentences)
    objects = analysis.sentences != analysis.requests and any(has("demur", s) for s in remarks)
    return asks_again and (analysis.has("change_made") or not objects)


def _is_asked_about(value: str, turn: TranscriptTurn) -> bool:
    """A value inside the next question is an offer, not a restatement of an earlier answer."""
    return turn.analysis.ask is not None and value in turn.analysis.ask.question


def _came_from_the_user(transcript: Transcript, stated: str, turn: TranscriptTurn) -> bool:
    """Whether the explorer itself may have given that value in answer to the wrong question."""
    own = (t.move for t in transcript.turns if t.turn_no <= turn.turn_no)
    doubtful = (move for move in own if move.act != "answer" or not (move.plain and move.named))
    return any(find(stated, fold(move.text)) for move in doubtful if move.act != "choose")
