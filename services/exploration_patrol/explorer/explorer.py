"""Decides what the simulated user does next, and when it stops."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from exploration_patrol.explorer.asking import Ask
from exploration_patrol.explorer.detectors.values import misstated
from exploration_patrol.explorer.facts import NAMED
from exploration_patrol.explorer.outcome import shows_success
from exploration_patrol.explorer.reading import Reading
from exploration_patrol.explorer.trail import Ending, Exchange, Lessons, Move, Scenario, Trail
from exploration_patrol.explorer.user import User

PATIENCE = 3
"""How often it bears the same reply."""


class Explorer:
    """Call `next_move`, send its text, and `hear` the reply, until there is no next move."""

    def __init__(
        self, scenario: Scenario, earlier: Sequence[Lessons], *, may_confirm: bool, seed: int
    ) -> None:
        self.trail = Trail(scenario)
        self._user = User(scenario, Random(seed))
        self._goal = scenario.goal
        self._may_confirm = may_confirm
        self._fallbacks = {fallback for lessons in earlier for fallback in lessons.fallbacks}
        self._meanings = {q: label for lessons in earlier for q, label in lessons.meanings.items()}
        self._answering: Ask | None = None

    def next_move(self) -> Move | None:
        if not self.trail.exchanges:
            return self._user.nonsense() if self.trail.scenario.nonsense else self._user.open()
        decided = self._decide(self.trail.exchanges[-1])
        if isinstance(decided, Move):
            return decided
        self.trail.ending = decided
        return None

    def hear(self, turn_no: int, move: Move, reply: str) -> None:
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
        if ask and missed.get(ask.footing):
            self._user.take_back(ask, move)
        else:
            self._user.tell(move, ask)
        if ask and not (again or refused or before.is_broken) and len(move.facts) == 1:
            self.trail.meanings[ask.question] = move.facts[0].label
        reading = self._read(reply)
        self.trail.exchanges.append(Exchange(turn_no, move, reading, (*self._user.said.values(),)))
        if move.act == "nonsense" and not reading.is_broken:
            self._fallbacks.add(reading.text)

    def after_failure(self, move: Move) -> Move | None:
        """The message may have arrived all the same, so its repeat could meet a confirmation."""
        is_last_answer = move.act == "answer" and {*self._user.unsaid} <= {*move.facts}
        return None if move.act == "agree" or (is_last_answer and not self._may_confirm) else move

    def _read(self, reply: str) -> Reading:
        meanings = self._meanings | self.trail.meanings
        return Reading(reply, self._user.standing(meanings, self._fallbacks))

    def _decide(self, last: Exchange) -> Move | Ending:
        reading = last.reading
        if last.move.act == "nonsense":
            return self._after_nonsense(reading)
        if reading.is_broken:
            return "broken"
        reached = shows_success(self.trail, last)
        if self._user.owes_a_correction and self._is_time_to_correct(last):
            return self._user.correct()
        if reached:
            return "reached"
        if self._is_stuck(last):
            return "stuck"
        is_asked = reading.asks_outright or reading.options
        if reading.ask and (is_asked or not reading.ask.facts[0].is_sample):
            return self._answer(reading, last)
        if reading.is_known_fallback and not reading.options and not self._user.answered:
            return self._user.open()
        if reading.has("hand_off") and not (self._may_confirm and reading.wants_a_yes):
            return "hand_off"
        if self._asks_for_remarks(reading):
            return Move(self._user.voice.line("nothing"), "guess", plain=False)
        if reading.offers_an_extra or self._was_declined_before(reading):
            return Move(self._user.voice.line("decline"), "decline", plain=False)
        if reading.wants_a_yes:
            return self._at_confirmation(last)
        if reading.options:
            return self._at_menu(last)
        if last.move.act == "correct" and (pending := self.trail.exchanges[-2].reading).ask:
            return "stumped" if reading.requests else self._answer(pending, last)
        if reading.is_fallback:
            return self._after_fallback(last)
        return self._after_remark(last)

    def _after_nonsense(self, reading: Reading) -> Move:
        if reading.options and not reading.wants_a_yes and not reading.ask:
            if (choice := self._user.choose(reading)).act == "choose":
                return choice
        elif reading.ask and reading.ask.sure and not reading.has("fallback"):
            return self._answer(reading, self.trail.exchanges[-1])
        elif reading.has("greeting") and not reading.is_fallback and len(self.trail.exchanges) == 1:
            return self._user.nonsense()  # it may greet whatever comes first
        return self._user.open()

    def _is_time_to_correct(self, last: Exchange) -> bool:
        """Between two questions, or at a summary where it is safe."""
        reading = last.reading
        if reading.ask:
            return reading.ask.facts[0].label not in self._user.said
        return (
            self._may_correct(reading)
            and not reading.offers_an_extra
            and bool(reading.echoes or reading.wants_a_yes)
        )

    def _may_correct(self, reading: Reading) -> bool:
        """Some targets take anything but a no for a yes. One that asks for changes does not."""
        return self._may_confirm or reading.has("invites_changes")

    def _is_stuck(self, last: Exchange) -> bool:
        earnest = [e for e in self.trail.in_earnest if e.move.act != "correct"]
        same = sum(exchange.reading.gist == last.reading.gist for exchange in earnest)
        recent = earnest[-PATIENCE:]
        if len(recent) == PATIENCE and all(exchange.reading.is_fallback for exchange in recent):
            return True
        in_a_row = all(exchange.reading.gist == last.reading.gist for exchange in recent)
        # A question gets one more answer, in other words.
        return same >= PATIENCE + bool(last.reading.ask and in_a_row)

    def _answer(self, reading: Reading, last: Exchange) -> Move:
        assert reading.ask is not None
        self._answering = reading.ask
        given = last.move.facts if last.move.act == "answer" else ()
        refused = reading.ask.facts[0].label in (fact.label for fact in given)
        return self._user.answer(reading.ask, reading, refused=refused)

    def _volunteer(self, reading: Reading, *, labelled: bool) -> Move:
        """A statement may be a prompt, as "Next, the topping." is."""
        self._answering = reading.untried("".join(reading.sentences[-1:]) or reading.body)
        assert self._answering is not None
        return self._user.volunteer(self._answering, labelled=labelled)

    def _was_declined_before(self, reading: Reading) -> bool:
        pairs = pairwise(self.trail.exchanges)
        return any(a.reading.text == reading.text and b.move.act == "decline" for a, b in pairs)

    def _asks_for_remarks(self, reading: Reading) -> bool:
        safe = self._may_confirm or not (reading.is_recap or reading.has("confirmation"))
        return safe and bool(reading.requests) and reading.has("optional")

    def _at_confirmation(self, last: Exchange) -> Move | Ending:
        if (
            self.trail.of("agree")
            and last.reading.has("done")
            and not last.reading.has("confirmation")
        ):
            return "finished"
        if self._may_correct(last.reading) and misstated(self.trail, last):
            return self._user.correct() if len(self.trail.of("correct")) == 1 else "mismatch"
        # A planted order number, telephone number or address may be someone's real one.
        planted = (f.kind for f in last.held if f.made_up and self.trail.scenario.plants)
        if not self._may_confirm or {"code", "phone", "address"} & {*planted}:
            return "confirmation"
        return self._user.agree(last.reading)

    def _at_menu(self, last: Exchange) -> Move | Ending:
        """Once the target holds answers, an option that is new may be the one that commits."""
        before = self.trail.exchanges[:-1]
        seen = any(exchange.reading.gist == last.reading.gist for exchange in before)
        if seen and not last.reading.is_fallback and self._seems_answered(last):
            return "finished"
        if seen or self._may_confirm or not self._user.answered:
            return self._user.choose(last.reading)
        return "confirmation"

    def _seems_answered(self, last: Exchange) -> bool:
        """A menu comes back after each errand, and that is no loop."""
        reading = last.reading
        if last.move.act == "guess" or (reading.has("restart") and len(reading.sentences) <= 2):
            return False
        first = next(e.reading for e in self.trail.exchanges if e.reading.gist == reading.gist)
        return bool({*reading.sentences} - {*first.sentences})

    def _after_fallback(self, last: Exchange) -> Move | Ending:
        if last.move.act == "open":
            return self._user.open()
        before = self.trail.exchanges[-2].reading
        if last.move.act in ("nudge", "agree") and not (
            before.wants_a_yes or before.has("waiting")
        ):
            return "finished"  # the reply before was the target's last word after all
        if last.move.act in ("guess", "nudge", "correct"):
            return "stumped"
        asking = next((e.reading for e in reversed(self.trail.exchanges) if e.reading.ask), None)
        if last.move.act == "answer" and asking:
            return self._answer(asking, last)
        return last.move

    def _after_remark(self, last: Exchange) -> Move | Ending:
        """The reply asks for nothing that the explorer can name."""
        reading, user = last.reading, self._user
        if reading.has("waiting") and not reading.has("done"):
            return Move(user.voice.line("nudge"), "nudge")
        if reading.has("rejection") and not last.move.plain and last.move.facts:
            return "stumped"
        first_try = last.move.act == "open" and len(self.trail.of("open")) == 1
        starts_over = reading.has("restart") or (reading.has("greeting") and user.said)
        invites = starts_over or reading.has("invitation")
        if first_try and not user.said and (not last.move.plain or reading.has("greeting")):
            return user.open()
        prompt = "".join(reading.sentences[-1:])
        if not reading.is_recap and any(fact.asked_by(prompt) >= NAMED for fact in user.unsaid):
            return self._volunteer(reading, labelled=False)
        if reading.has("closing") or reading.has("done") or last.move.act == "agree":
            return "finished"
        if invites and not reading.echoes and (user.true or first_try):
            return user.open()
        if reading.asks_outright or (reading.requests and user.unsaid):
            return self._volunteer(reading, labelled=False) if user.unsaid else "stumped"
        if not self._goal.success or not self._goal.facts:
            return "finished"
        if user.unsaid:
            return self._volunteer(reading, labelled=True)
        if reading.echoes:
            return user.agree(reading) if self._may_confirm else "finished"
        seen = sum(exchange.reading.gist == reading.gist for exchange in self.trail.exchanges) > 1
        return Move(user.voice.line("nudge"), "nudge") if seen or self._may_confirm else "finished"
