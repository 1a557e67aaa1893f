"""Goes through a reply sentence by sentence, and objects to what the evidence doesn't bear out."""

from collections.abc import Iterator
from itertools import chain

from counterfoil_contracts.i18n import Text
from counterfoil_text import fold, plain
from orchestrator.agents.grounding import figures
from orchestrator.agents.grounding.actions import Receipts
from orchestrator.agents.grounding.claims import ANY, Claim, claims_in
from orchestrator.agents.grounding.clauses import Clause, clauses_in
from orchestrator.agents.grounding.counts import Counts
from orchestrator.agents.grounding.days import is_known_day
from orchestrator.agents.grounding.evidence import Evidence, Objection
from orchestrator.agents.grounding.index import MESSAGE_CHARACTERS, Index
from orchestrator.agents.grounding.mentions import LINK, Mention
from orchestrator.agents.grounding.sentences import Sentence, sentences_in
from orchestrator.agents.grounding.statements import Context, statements_in
from orchestrator.agents.grounding.words import STATES, cue, is_past

_LONGEST_SENTENCE = 1000

Reply = dict[Sentence, list[Clause]]
Faults = Iterator[tuple[Sentence, Text | None]]


def objections(words: str, evidence: Evidence) -> list[Objection]:
    """At most one for each sentence, in their order."""
    index = Index(evidence)
    sentences = list(sentences_in(words))
    too_long = (sentence for sentence in sentences if len(sentence.text) > _LONGEST_SENTENCE)
    reasons = dict.fromkeys(too_long, Text("This sentence is too long to check."))
    reply = {each: [] if each in reasons else clauses_in(each, index) for each in sentences}
    for sentence, reason in chain(
        *(find(reply, index) for find in (_actions, _figures, _references))
    ):
        if reason:
            reasons.setdefault(sentence, reason)
    return [Objection(each.written, reasons[each]) for each in reply if each in reasons]


def is_question(words: str) -> bool:
    """Whether the reply asks for something that it needs. An offer of more help doesn't."""
    for place, sentence in enumerate(sentences_in(words)):
        text = fold(sentence.text)
        is_an_offer = place > 0 and cue("offer", text) and not cue("choice", text)
        asks = sentence.is_question or cue("request", text)
        if asks and not (is_an_offer or cue("closing", text)):
            return True
    return False


def _actions(reply: Reply, index: Index) -> Faults:
    message = Sentence(index.message, plain(index.message[:MESSAGE_CHARACTERS]))
    receipts = Receipts(index, clauses_in(message, index))
    made: dict[Sentence | None, list[Claim]] = {None: []}
    subject: list[Mention] = []
    for sentence, clauses in reply.items():
        text, claims = fold(sentence.text), made.setdefault(sentence, [])
        subject = subject if sentence.goes_on else []
        is_an_offer = cue("condition", text) or (cue("event", text) and not cue("speaker", text))
        for clause in clauses:
            subject = clause.names or subject
            for claim in claims_in(clause, claims[-1] if claims else None):
                claims.append(claim)
                if claim.form == "promise" and is_an_offer:
                    continue
                is_bare = claim.action == ANY and claim.form == "own"
                yield (
                    sentence,
                    receipts.fault_in(claim, clause, clause.names if is_bare else subject),
                )
        # "I approved:" is said of each item under it that doesn't say otherwise.
        heading = sentence.heading
        if clauses and heading and heading.is_heading and not (claims or STATES.meanings(text)):
            ids = [name for name in clauses[0].names if name.is_id]
            for claim in made[heading][-1:] if ids and sentence.is_item else ():
                yield sentence, receipts.fault_in(claim, clauses[0], ids)
    if all(claim.action == ANY for claims in made.values() for claim in claims):
        done = (
            s
            for s in reply
            if any(not claim.is_denied and claim.form != "promise" for claim in made[s])
        )
        yield from ((sentence, receipts.fault_in_bare_done()) for sentence in done)


def _figures(reply: Reply, index: Index) -> Faults:
    contexts: dict[Sentence | None, Context] = {None: Context()}
    counts = Counts(index)
    context, named = Context(), set[tuple[str, ...]]()
    for sentence, clauses in reply.items():
        context = (context if sentence.goes_on else contexts[sentence.heading]).copy()
        contexts[sentence], context.named = context, named
        named.update(name for clause in clauses for said in clause.names for name in said.names)
        for said in statements_in(clauses, context, index):
            is_repeated = not said.clause.states_a_fact and said.figure.value in index.asked_numbers
            if not (is_repeated or said.clause.is_example or counts.hold(said)):
                yield sentence, figures.fault_in(said, index)


def _references(reply: Reply, index: Index) -> Faults:
    """Links, ids, dates and statuses."""
    for sentence, clauses in reply.items():
        links = (link for link in LINK.findall(sentence.text) if not index.has_link(fold(link)))
        yield from ((sentence, Text("No result has the link {link}.", link=link)) for link in links)
        names: list[Mention] = []
        for clause in (clause for clause in clauses if not clause.is_example):
            names = clause.names or names
            if status := _wrong_status(clause, index):
                yield sentence, Text("No result shows {name} there.", name=status)
            for said in clause.mentions:
                if not _is_known(said, clause, names, index):
                    yield sentence, Text("No result shows {name} there.", name=said.text)


def _wrong_status(clause: Clause, index: Index) -> str | None:
    """A status that is no action's result, such as "overdue", given to a thing that has another."""
    said = {status for status in index.statuses_in(clause.text) if not is_past(status)}
    for name in clause.names if said and clause.states_a_fact else ():
        held = {record.status for record in index.beside(name.names)} - {""}
        if name.is_id and held and held.isdisjoint(said) and cue("has_status", clause.text):
            return min(said)
    return None


def _is_known(said: Mention, clause: Clause, names: list[Mention], index: Index) -> bool:
    if said.is_day:
        return not clause.states_a_fact or is_known_day(said, clause, names, index)
    is_new = said.is_invented and said.is_id
    return not is_new or index.has_id(said.text, may_repeat=not clause.states_a_fact)
