"""Decides what the simulated user does next, and when it stops."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from exploration_patrol.explorer.detectors import detect
from exploration_patrol.explorer.detectors.summary import shows_a_wrong_value
from exploration_patrol.explorer.detectors.swallowed import swallowed
from exploration_patrol.explorer.detectors.values import misstated
from exploration_patrol.explorer.facts import NAMED
from exploration_patrol.explorer.outcome import Ending, ending_of, shows_success
from exploration_patrol.explorer.phrases import claimed_phrases
from exploration_patrol.explorer.question_matcher import FactRequest
from exploration_patrol.explorer.reply_analysis import ReplyAnalysis
from exploration_patrol.explorer.scenario import Scenario
from exploration_patrol.explorer.simulated_user import SimulatedUser
from exploration_patrol.explorer.transcript import (
    Move,
    Observations,
    StopReason,
    Transcript,
    TranscriptTurn,
)

MAX_REPEATS = 3
"""How many times the explorer accepts the same reply before it gives up."""


class Explorer:
    """Call `next_move`, send its text, and `receive` the reply, until there is no next move."""

    def __init__(
        self, scenario: Scenario, earlier: Sequence[Observations], *, may_confirm: bool, seed: int
    ) -> None:
        self.transcript = Transcript(scenario)
        used = {value for observations in earlier for _, value in observations.private}
        self._user = SimulatedUser(scenario, Random(seed), used)
        self._goal = scenario.goal
        self._may_confirm = may_confirm
        self._fallbacks = {
            fallback for observations in earlier for fallback in observations.fallbacks
        }
        self._meanings = {
            q: label for observations in earlier for q, label in observations.meanings.items()
        }
        self._answering: FactRequest | None = None

    @property
    def ending(self) -> Ending:
        return ending_of(self.transcript)

    def next_move(self) -> Move | None:
        if not self.transcript.turns:
            return self._user.nonsense() if self.transcript.scenario.nonsense else self._user.open()
        last = self.transcript.turns[-1]
        decided = self._decide(last)
        if self._accepts_the_values(decided, last) and shows_a_wrong_value(self.transcript):
            decided = self._object(last, "wrong_result" if decided == "reached" else "mismatch")
        if isinstance(decided, Move):
            return decided
        if decided == "finished" and claimed_phrases(self.transcript, last):
            decided = "unfounded"
        self.transcript.ending = decided
        return None

    def receive(self, turn_no: int, move: Move, reply: str) -> None:
        ask = self._answering if move.facts and move.act in ("answer", "guess") else None
        before = self._read(reply)
        again = ask is not None and ask.question in before.body
        refused = before.is_fallback or before.has("rejection")
        heard = not refused and any(fact.is_in(before.body) for fact in move.facts)
        objects = again and before.explains and not heard
        wanted_a_yes = objects and before.has("confirmation")
        is_stand_in = bool(self._user.unsaid) and all(fact.is_sample for fact in move.facts)
        missed = {
            "blind": again or refused,
            "hinted": objects and move.plain,
            "named": wanted_a_yes or (again and is_stand_in),
        }
        if ask and missed.get(ask.basis):
            self._user.mark_missed(ask, move)
        else:
            self._user.mark_said(move, ask)
        if ask and not (again or refused or before.is_broken) and len(move.facts) == 1:
            self.transcript.meanings[ask.question] = move.facts[0].label
        analysis = self._read(reply)
        self.transcript.turns.append(
            TranscriptTurn(turn_no, move, analysis, (*self._user.said.values(),))
        )
        if move.act == "nonsense" and not analysis.is_broken:
            self._fallbacks.add(analysis.text)

    def after_failure(self, move: Move) -> Move | None:
        """The move to repeat, or None if the target could take a second copy for a yes."""
        is_last_answer = move.act == "answer" and {*self._user.unsaid} <= {*move.facts}
        return None if move.act == "agree" or (is_last_answer and not self._may_confirm) else move

    def _read(self, reply: str) -> ReplyAnalysis:
        meanings = self._meanings | self.transcript.meanings
        return ReplyAnalysis(reply, self._user.state(meanings, self._fallbacks))

    def _decide(self, last: TranscriptTurn) -> Move | StopReason:
        analysis = last.analysis
        if last.move.act == "nonsense":
            return self._after_nonsense(analysis)
        if analysis.is_broken:
            return "broken"
        if self._user.owes_a_correction and self._is_time_to_correct(last):
            return self._user.correct()
        if shows_success(self.transcript):
            return "reached"
        if claimed_phrases(self.transcript, last) and not self._user.unsaid:
            return "unfounded"
        if self._is_stuck(last):
            return "stuck"
        is_asked = analysis.asks_outright or analysis.options
        if analysis.ask and (is_asked or not analysis.ask.facts[0].is_sample):
            return self._answer(analysis, last)
        if self._insists(last) and analysis.guessed:
            self._answering = analysis.guessed
            return self._user.answer(analysis.guessed, analysis, refused=False)
        if analysis.is_known_fallback and not analysis.options and not self._user.answered:
            return self._user.open()
        if analysis.has("hand_off") and not (self._may_confirm and analysis.wants_a_yes):
            return "hand_off"
        if self._asks_for_remarks(analysis):
            return Move(self._user.style.line("nothing"), "guess", plain=False)
        if analysis.offers_an_extra or self._was_declined_before(analysis):
            return Move(self._user.style.line("decline"), "decline", plain=False)
        if analysis.wants_a_yes:
            return self._at_confirmation(last)
        if analysis.options:
            return self._at_menu(last)
        if last.move.act == "correct" and (pending := self.transcript.turns[-2].analysis).ask:
            return "stumped" if analysis.requests else self._answer(pending, last)
        if analysis.is_fallback:
            return self._after_fallback(last)
        return self._after_remark(last)

    def _insists(self, last: TranscriptTurn) -> bool:
        """A form may begin with its first question, and ask it again whatever the goal says."""
        guessed, first = last.analysis.guessed, self.transcript.turns[0]
        if not guessed or last is first or last.move.act != "open":
            return False
        return guessed.question in first.analysis.body and not first.analysis.has("fallback")

    def _accepts_the_values(self, decided: Move | StopReason, last: TranscriptTurn) -> bool:
        """After a summary, a target may take any message for a yes."""
        if not isinstance(decided, Move):
            return decided in ("reached", "confirmation")
        analysis = last.analysis
        is_the_end = analysis.is_recap or analysis.has("consent") or not self._user.unsaid
        return decided.act == "agree" or (
            is_the_end and not analysis.ask and decided.act != "answer"
        )

    def _object(self, last: TranscriptTurn, stop: StopReason) -> Move | StopReason:
        """A correction that the summary doesn't show is made once more, in other words."""
        corrected = [fact for turn in self.transcript.of("correct") for fact in turn.move.facts]
        stale = [fact for fact, _ in misstated(self.transcript, last)]
        may_retry = last.analysis.wants_a_yes and self._may_correct(last.analysis)
        takes_any_text = any(swallowed(self.transcript, last))  # and so may take it for a yes
        if may_retry and len(corrected) == 1 and stale == corrected and not takes_any_text:
            return self._user.correct()
        # With no fault to report, the explorer may itself have put a value in the wrong place.
        return stop if detect(self.transcript, ()) else "stumped"

    def _after_nonsense(self, analysis: ReplyAnalysis) -> Move:
        if analysis.options and not analysis.wants_a_yes and not analysis.ask:
            if (choice := self._user.choose(analysis)).act == "choose":
                return choice
        elif analysis.ask and analysis.ask.sure and not analysis.has("fallback"):
            return self._answer(analysis, self.transcript.turns[-1])
        elif (
            analysis.has("greeting")
            and not analysis.is_fallback
            and len(self.transcript.turns) == 1
        ):
            return self._user.nonsense()  # the target may greet any first message
        return self._user.open()

    def _is_time_to_correct(self, last: TranscriptTurn) -> bool:
        """A correction goes between two questions, or at a summary if it can't pass for a yes."""
        analysis = last.analysis
        if analysis.ask:
            return analysis.ask.facts[0].label not in self._user.said
        return (
            self._may_correct(analysis)
            and not analysis.offers_an_extra
            and bool(analysis.echoes or analysis.wants_a_yes)
        )

    def _may_correct(self, analysis: ReplyAnalysis) -> bool:
        """Some targets treat anything except a no as a yes, unless they invite changes."""
        return self._may_confirm or analysis.has("invites_changes")

    def _is_stuck(self, last: TranscriptTurn) -> bool:
        real = [t for t in self.transcript.real_turns if t.move.act != "correct"]
        same = sum(turn.analysis.gist == last.analysis.gist for turn in real)
        recent = real[-MAX_REPEATS:]
        if len(recent) == MAX_REPEATS and all(turn.analysis.is_fallback for turn in recent):
            return True
        in_a_row = all(turn.analysis.gist == last.analysis.gist for turn in recent)
        # A repeated question gets one more answer, worded differently.
        return same >= MAX_REPEATS + bool(last.analysis.ask and in_a_row)

    def _answer(self, analysis: ReplyAnalysis, last: TranscriptTurn) -> Move:
        assert analysis.ask is not None
        self._answering = analysis.ask
        given = last.move.facts if last.move.act == "answer" else ()
        refused = analysis.ask.facts[0].label in (fact.label for fact in given)
        return self._user.answer(analysis.ask, analysis, refused=refused)

    def _volunteer(self, analysis: ReplyAnalysis, *, labelled: bool) -> Move:
        """A statement may be a prompt, as "Next, the topping." is."""
        self._answering = analysis.untried("".join(analysis.sentences[-1:]) or analysis.body)
        assert self._answering is not None
        return self._user.volunteer(self._answering, labelled=labelled)

    def _was_declined_before(self, analysis: ReplyAnalysis) -> bool:
        pairs = pairwise(self.transcript.turns)
        return any(a.analysis.text == analysis.text and b.move.act == "decline" for a, b in pairs)

    def _asks_for_remarks(self, analysis: ReplyAnalysis) -> bool:
        safe = self._may_confirm or not (analysis.is_recap or analysis.has("confirmation"))
        return safe and bool(analysis.requests) and analysis.has("optional")

    def _at_confirmation(self, last: TranscriptTurn) -> Move | StopReason:
        if (
            self.transcript.of("agree")
            and last.analysis.has("done")
            and not last.analysis.has("confirmation")
        ):
            return "finished"
        # A planted order number, telephone number or address may be someone's real one.
        planted = (f.kind for f in last.held if f.made_up and self.transcript.scenario.plants)
        if not self._may_confirm or {"code", "phone", "address"} & {*planted}:
            return "confirmation"
        return self._user.agree(last.analysis)

    def _at_menu(self, last: TranscriptTurn) -> Move | StopReason:
        """Once the target has answers, choosing from a new menu may commit to something."""
        before = self.transcript.turns[:-1]
        seen = any(turn.analysis.gist == last.analysis.gist for turn in before)
        if seen and not last.analysis.is_fallback and self._seems_answered(last):
            return "finished"
        if seen or self._may_confirm or not self._user.answered:
            return self._user.choose(last.analysis)
        return "confirmation"

    def _seems_answered(self, last: TranscriptTurn) -> bool:
        """A target may show its menu again after it answers a request. That is not a loop."""
        analysis = last.analysis
        if last.move.act == "guess" or (analysis.has("restart") and len(analysis.sentences) <= 2):
            return False
        first = next(t.analysis for t in self.transcript.turns if t.analysis.gist == analysis.gist)
        return bool({*analysis.sentences} - {*first.sentences})

    def _after_fallback(self, last: TranscriptTurn) -> Move | StopReason:
        if last.move.act == "open":
            return self._user.open()
        before = self.transcript.turns[-2].analysis
        if last.move.act in ("nudge", "agree") and not (
            before.wants_a_yes or before.has("waiting")
        ):
            return "finished"  # the previous reply had already ended the conversation
        if last.move.act in ("guess", "nudge", "correct"):
            return "stumped"
        asking = next((t.analysis for t in reversed(self.transcript.turns) if t.analysis.ask), None)
        if last.move.act == "answer" and asking:
            return self._answer(asking, last)
        return last.move

    def _after_remark(self, last: TranscriptTurn) -> Move | StopReason:
        """The next step after a reply that asks for nothing that the explorer recognises."""
        analysis, user = last.analysis, self._user
        if analysis.has("waiting") and not analysis.has("done"):
            return Move(user.style.line("nudge"), "nudge")
        if analysis.has("rejection") and not last.move.plain and last.move.facts:
            return "stumped"
        first_try = last.move.act == "open" and len(self.transcript.of("open")) == 1
        starts_over = analysis.has("restart") or (analysis.has("greeting") and user.said)
        invites = starts_over or analysis.has("invitation")
        if first_try and not user.said and (not last.move.plain or analysis.has("greeting")):
            return user.open()
        prompt = "".join(analysis.sentences[-1:])
        if not analysis.is_recap and any(fact.asked_by(prompt) >= NAMED for fact in user.unsaid):
            return self._volunteer(analysis, labelled=False)
        if analysis.has("closing") or analysis.has("done") or last.move.act == "agree":
            return "finished"
        if invites and not analysis.echoes and (user.true or first_try):
            return user.open()
        if analysis.asks_outright or (analysis.requests and user.unsaid):
            return self._volunteer(analysis, labelled=False) if user.unsaid else "stumped"
        if not self._goal.success or not self._goal.facts:
            return "finished"
        if user.unsaid:
            return self._volunteer(analysis, labelled=True)
        if analysis.echoes:
            return user.agree(analysis) if self._may_confirm else "finished"
        seen = sum(turn.analysis.gist == analysis.gist for turn in self.transcript.turns) > 1
        return Move(user.style.line("nudge"), "nudge") if seen or self._may_confirm else "finished"
