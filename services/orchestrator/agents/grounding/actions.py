"""Whether a claimed action has a receipt, or is a state that a result shows."""

from collections.abc import Sequence
from dataclasses import replace

from counterfoil_contracts.i18n import Text
from counterfoil_text import MoneySpan, NumberSpan, fold
from orchestrator.agents.grounding.claims import ANY, Claim, requests_in
from orchestrator.agents.grounding.clauses import Clause
from orchestrator.agents.grounding.index import Index
from orchestrator.agents.grounding.mentions import Mention
from orchestrator.agents.grounding.words import ACTION_NAMES, THINGS, content_of, cue
from orchestrator.agents.grounding.writes import Write

Names = Sequence[Mention]


class Receipts:
    def __init__(self, index: Index, message: Sequence[Clause]) -> None:
        self._index, self._message = index, message
        self._asked_about = [name for clause in message for name in clause.names if name.is_id]
        calls = (call for call in index.calls if call.observation.outcome != "read")
        self._writes = [Write(call) for call in calls if not call.is_helper]

    def fault_in(
        self, claim: Claim, clause: Clause, names: Names, reported: int, is_only_verb: bool
    ) -> Text | None:
        """`names` are what the claim is about, and `reported` counts the claims before it."""
        names = [name for name in names if not self._index.is_incidental(name.names)]
        done = [write for write in _of_this_run(self._writes) if write.is_done]
        is_additive = cue("additive", clause.text) and reported > 0
        needs_its_own = is_additive or claim.is_vague or claim.form == "own"
        is_extra = needs_its_own and reported >= max(1, sum(write.size for write in done))
        reason = self._fault_in(claim, clause, names, is_extra and not claim.is_denied)
        is_a_report = is_only_verb and not (claim.is_denied or claim.form == "promise")
        if is_a_report and claim.is_vague and (reason or claim.action == ANY):
            if reason and (is_extra or self._changes_the_subject(clause, done)):
                return reason
            # A reply's one verb, if it isn't listed, is its word for "done": "It's cleared."
            as_done = replace(claim, action=ANY)
            return self._fault_in(as_done, clause, names, is_extra) or self._fault_in_bare_done()
        return reason

    def _changes_the_subject(self, clause: Clause, done: list[Write]) -> bool:
        """Whether it says a good deal, and none of it in the words of the request or a write."""
        words = content_of(clause.text)
        known = content_of(fold(self._index.message)).union(*(write.words for write in done))
        is_long = len(words) > (3 if all(map(str.isascii, words)) else 5)
        return is_long and words.isdisjoint(known) and not THINGS.meanings(clause.text)

    def _fault_in(self, claim: Claim, clause: Clause, names: Names, is_extra: bool) -> Text | None:
        """Once the receipts are accounted for, a claim may only say more of what one shows."""
        things, words = _things_in(clause, claim), content_of(clause.text)
        writes = [write for write in self._writes if write.does(claim, things)]
        if is_extra:
            is_another = cue("other", clause.text)
            writes = [w for w in writes if not w.is_done or (words <= w.words and not is_another)]
            if words and self._writes and not clause.names and cue("additive", clause.text):
                claim = replace(claim, form="own")  # no state of the thing before it will do
        if claim.is_denied:
            is_false = self._contradicts(claim, clause, names, writes)
            return Text("The results show that this was done.") if is_false else None
        is_another_row = self._picks_another_row(claim, clause)
        if self._has_receipts(claim, clause, names, writes) and not is_another_row:
            return None
        if claim.form == "promise":
            return Text("Nothing will happen after this answer. Call the tool, or promise nothing.")
        may_be_shown = claim.form == "state" and not is_another_row
        if may_be_shown and self._is_shown(claim, clause, names, writes):
            return None
        return Text('No receipt or result bears out "{verb}" here.', verb=claim.verb)

    def _fault_in_bare_done(self) -> Text | None:
        """With nothing more said, "Done" means that all that was asked for was done."""
        asked = (claim for clause in self._message for claim in requests_in(clause))
        done = [write for write in _of_this_run(self._writes) if write.is_done]
        if all(any(write.does(claim, set()) for write in done) for claim in asked):
            return None
        return Text("Not all that was asked for has a receipt. Say what was done.")

    def fault_in_silence(self, clauses: Sequence[Clause]) -> Text | None:
        """For a reply that admits no setback: in whatever words, it may not pass over a refusal."""
        now = [write for write in _of_this_run(self._writes) if write.purpose & ACTION_NAMES]
        names = [name for clause in clauses for name in clause.names]
        is_all = not any(write.is_done for write in now)
        for write in _refused_for_good(now):
            if is_all or any(write.is_about(name, self._index) for name in names if name.is_id):
                tool = write.call.observation.tool
                return Text("The call of {tool} did not succeed. Say so.", tool=tool)
        return None

    def _has_receipts(
        self, claim: Claim, clause: Clause, names: Names, writes: list[Write]
    ) -> bool:
        done = [write for write in writes if write.is_done]
        if names:
            rest = [name for name in names if not self._cover(done, [name])]
            return not rest or (claim.form == "state" and self._show(claim, rest))
        if not (now := _of_this_run(done)):
            is_recalled = claim.form == "state" or cue("earlier", clause.text)
            is_same = claim.action != ANY and self._cover(done, self._asked_about)
            return bool(done) and is_recalled and is_same and not _left_undone(writes)
        is_sweeping = cue("everything", clause.text) or claim.action == ANY
        if is_sweeping and (_left_undone(writes) or not self._cover(done, self._asked_about)):
            return False
        return sum(write.size for write in now) >= _count_in(clause)

    def _cover(self, writes: list[Write], names: Names) -> bool:
        return all(any(write.is_about(name, self._index) for write in writes) for name in names)

    def _show(self, claim: Claim, names: Names) -> bool:
        showing = self._index.showing(claim.action)
        return not any(showing.isdisjoint(self._index.beside(name.names)) for name in names)

    def _is_shown(self, claim: Claim, clause: Clause, names: Names, writes: list[Write]) -> bool:
        refused = [write for write in self._writes if not write.is_done]
        is_turned_down = claim.action in ("reject", "cancel") or cue("turned_down", clause.text)
        if is_turned_down and refused and self._cover(refused, names):
            return True
        if cue("quoting", clause.text) and any(claim.verb in w.call.text for w in self._writes):
            return True
        if names and any(mention.is_day for mention in clause.mentions):
            return self._show(replace(claim, action=f"event {claim.action}"), names)
        if names or (cue("everything", clause.text) and _left_undone(writes)):
            return False
        things = _things_in(clause, claim)
        calls = {call.result for call in self._index.calls if call.deals_in(things)}
        showing = {r for r in self._index.showing(claim.action) if r.chain[-1] in calls}
        # Prose, such as "approved invoices go to finance", shows no particular thing's state.
        showing = {r for r in showing if not r.is_line or r.status or "id" in r.names.values()}
        if clause.figures or clause.is_heading or cue("one_row", clause.text):
            return len(showing) >= _count_in(clause)
        if self._asked_about:
            return bool(showing) and self._show(claim, self._asked_about)
        return any(showing.issuperset(record.rows) for record in showing)

    def _picks_another_row(self, claim: Claim, clause: Clause) -> bool:
        """Whether a sum picks out a row in another state: "the $300 invoice has been paid"."""
        showing = self._index.showing(claim.action)
        sums = (span.value for span in clause.figures if isinstance(span, MoneySpan))
        for value in filter(None, sums):
            rows = {fact.record.whole for fact in self._index.facts_between(value, value)}
            if rows and all(row.states and row not in showing for row in rows):
                return not any(w.is_done and w.does(claim, set()) for w in self._writes)
        return False

    def _contradicts(self, claim: Claim, clause: Clause, names: Names, writes: list[Write]) -> bool:
        if claim.form == "promise" or cue("other", clause.text):
            return False
        if claim.action in ("update", ANY):
            is_sweeping = cue("anything", clause.text) and not names
            return is_sweeping and any(write.is_done for write in _of_this_run(self._writes))
        writes = [write for write in _of_this_run(writes) if claim.action in write.purpose]
        if not names:
            return bool(writes) and not _left_undone(writes) and not clause.figures
        ids = [name for name in names if name.is_id]
        if ids and claim.form == "state" and not self._writes and not cue("attempt", clause.text):
            return any(self._show(claim, [name]) for name in ids)
        done = [write for write in writes if write.is_done]
        return any(self._cover(done, [name]) for name in ids) or self._cover(done, names)


def _things_in(clause: Clause, claim: Claim) -> set[str]:
    return THINGS.meanings(clause.text.replace(claim.verb, " "))


def _of_this_run(writes: list[Write]) -> list[Write]:
    return [write for write in writes if not write.call.is_earlier]


def _refused_for_good(writes: list[Write]) -> list[Write]:
    return [
        write
        for at, write in enumerate(writes, 1)
        if not (write.is_done or any(later.makes_up_for(write) for later in writes[at:]))
    ]


def _left_undone(writes: list[Write]) -> bool:
    """Whether a call of this run was refused, in whole or in part, and none made up for it."""
    now = _of_this_run(writes)
    return bool(_refused_for_good(now)) or any(write.has_failed_rows for write in now)


def _count_in(clause: Clause) -> int:
    """At least how many things the clause speaks of."""
    counts = [
        int(span.value or 0)
        for span in clause.figures
        if isinstance(span, NumberSpan) and cue("counted", clause.after(span))
    ]
    return max(counts, default=2 if cue("several", clause.text) else 1)
