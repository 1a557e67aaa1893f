"""Goes through a reply sentence by sentence, and objects to what the evidence doesn't bear out."""

from collections.abc import Iterator
from itertools import chain, dropwhile, islice, takewhile

from counterfoil_contracts.i18n import Text
from counterfoil_text import fold, plain
from orchestrator.agents.grounding import figures, references
from orchestrator.agents.grounding.actions import Receipts
from orchestrator.agents.grounding.claims import ANY, Claim, claims_in
from orchestrator.agents.grounding.clauses import Clause, clauses_in
from orchestrator.agents.grounding.counts import Counts
from orchestrator.agents.grounding.evidence import Evidence, Objection
from orchestrator.agents.grounding.index import MESSAGE_CHARACTERS, Index
from orchestrator.agents.grounding.mentions import Mention
from orchestrator.agents.grounding.sentences import Sentence, sentences_in
from orchestrator.agents.grounding.statements import Context, statements_in
from orchestrator.agents.grounding.words import STATES, cue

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
    faults = chain(_actions(reply, index), _figures(reply, index), _references(reply, index))
    for sentence, reason in faults:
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
    made = list(_claims(reply))
    told = {claim.action for _, claim, _, _ in made if not claim.is_denied} - {ANY}
    reported: set[Clause] = set()
    for sentence, claim, clause, names in made:
        before = len(reported - {clause})
        yield sentence, receipts.fault_in(claim, clause, names, before, told <= {claim.action})
        if not (claim.is_denied or cue("done", clause.text)):
            reported.add(clause)
    if not any(cue("setback", fold(each.text)) or is_question(each.written) for each in reply):
        for sentence, clauses in reply.items():
            yield sentence, receipts.fault_in_silence(clauses)


def _claims(reply: Reply) -> Iterator[tuple[Sentence, Claim, Clause, list[Mention]]]:
    """Each claim, with the things that it is about."""
    last: dict[Sentence, Claim] = {}
    subject: list[Mention] = []
    for sentence, clauses in reply.items():
        text, subject = fold(sentence.text), subject if sentence.goes_on else []
        is_an_offer = cue("condition", text) or (cue("event", text) and not cue("speaker", text))
        for clause in clauses:
            subject = clause.names or subject
            for claim in claims_in(clause, last.get(sentence)):
                last[sentence] = claim
                is_bare = claim.action == ANY and claim.form == "own"
                if not (claim.form == "promise" and is_an_offer):
                    yield sentence, claim, clause, clause.names if is_bare else subject
        # "I approved:" is said of each item under it that doesn't say otherwise.
        heading, says_more = sentence.heading, sentence in last or STATES.meanings(text)
        if clauses and sentence.is_item and heading and heading.is_heading and not says_more:
            ids = [name for name in clauses[0].names if name.is_id]
            if ids and heading in last and last[heading].form != "promise":
                yield sentence, last[heading], clauses[0], ids


def _figures(reply: Reply, index: Index) -> Faults:
    contexts: dict[Sentence | None, Context] = {None: Context()}
    counts = Counts(index)
    context, named = Context(), set[tuple[str, ...]]()
    for sentence, clauses in reply.items():
        is_nameless = not (sentence.is_item or any(clause.mentions for clause in clauses))
        last = [g for g in context.groups or context.last_named if is_nameless and g[0].names]
        context = (context if sentence.goes_on else contexts[sentence.heading]).copy()
        contexts[sentence], context.named, context.last_named = context, named, last
        named.update(name for clause in clauses for said in clause.names for name in said.names)
        for said in statements_in(clauses, context, index):
            listed = _listed_after(said.clause, sentence, reply)
            is_repeated = not said.clause.states_a_fact and said.figure.value in index.asked_numbers
            if not (is_repeated or said.clause.is_example or counts.hold(said, listed)):
                yield sentence, figures.fault_in(said, index)


def _listed_after(clause: Clause, sentence: Sentence, reply: Reply) -> int:
    """How many things of one kind the rest of the sentence names, or else the list below it."""
    rest = [name for c in reply[sentence] if c.start >= clause.start for name in c.names]
    below = islice(dropwhile(lambda each: each is not sentence, reply), 1, None)
    items = (reply[item] for item in takewhile(lambda each: each.is_item, below))
    named = rest or [name for clauses in items for c in clauses for name in c.names]
    return len({name.names for name in named if name.names and name.kind == named[0].kind})


def _references(reply: Reply, index: Index) -> Faults:
    for sentence, clauses in reply.items():
        yield from ((sentence, reason) for reason in references.faults_in(sentence, clauses, index))
