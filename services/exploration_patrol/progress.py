"""How far a conversation got, by its goal's phrases, and whose doing that was."""

from collections.abc import Sequence
from typing import Literal

from counterfoil_contracts.exploration_patrol.seeds import Goal
from counterfoil_contracts.exploration_patrol.sessions import Experience, Turn
from exploration_patrol.claims import is_borne_out, states
from exploration_patrol.explorer.outcome import Ending, ending_of
from exploration_patrol.explorer.transcript import Transcript

Progress = Literal[Ending, "undecided", "only_claimed", "cut_short"]
"""`not_reached` is the target's doing, and `undecided` may be the tester's.

`only_claimed` is an outside agent's word, which the replies don't bear out.
"""


def of_explorer(transcript: Transcript, *, may_confirm: bool, showed_a_fault: bool) -> Progress:
    ending = ending_of(transcript)
    # With `may_confirm` it stops only for a value of its own, which excuses no goal.
    if ending == "stopped_at_summary" and may_confirm:
        return "undecided"
    if ending == "reached" and _is_hedged(transcript):
        return "undecided"
    if ending != "not_reached":
        return ending
    as_written = all(turn.move.plain for turn in transcript.real_turns)
    # A fault fails the session by itself, unless someone has dismissed it.
    is_decided = as_written and was_up_to_the_target(transcript) and not showed_a_fault
    return "not_reached" if is_decided else "undecided"


def of_outside_agent(goal: Goal, experience: Experience, turns: Sequence[Turn]) -> Progress:
    if not experience.goal_achieved:
        return "undecided"
    return "reached" if is_borne_out(goal, turns) else "only_claimed"


def was_up_to_the_target(transcript: Transcript) -> bool:
    """Whether the explorer did all that the goal asks, and ended on the goal's own facts."""
    # The answer to a question may end in an offer, which the explorer need not take up.
    is_question = transcript.scenario.goal.text.endswith(("?", "？"))
    withheld_a_yes = ending_of(transcript) == "stopped_at_summary" or (
        transcript.ending == "confirmation" and not is_question
    )
    if withheld_a_yes or transcript.ending in ("cut_off", "stumped"):
        return False
    return not any(fact.made_up and not fact.is_sample for fact in transcript.turns[-1].held)


def _is_hedged(transcript: Transcript) -> bool:
    """Whether a task ended with something like "Nothing is booked".

    A goal with no facts and no yes is a question, whose phrase can be part of "There is no data".
    """
    goal, replies = transcript.scenario.goal, transcript.real_turns
    phrases, is_a_task = goal.success, goal.facts or transcript.of("agree")
    if {*phrases} & {*goal.facts.values()}:  # it looks a value up, which may not be there
        return False
    stated = (states(phrase, turn.analysis.text) for phrase in phrases for turn in replies)
    return bool(phrases and is_a_task) and not any(stated)
