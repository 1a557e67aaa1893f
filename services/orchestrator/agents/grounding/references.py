"""Whether the links, ids, dates and statuses of a sentence are in the results."""

from collections.abc import Iterator

from counterfoil_contracts.i18n import Text
from counterfoil_text import fold
from orchestrator.agents.grounding.clauses import Clause
from orchestrator.agents.grounding.days import is_known_day
from orchestrator.agents.grounding.index import Index
from orchestrator.agents.grounding.mentions import LINK, Mention
from orchestrator.agents.grounding.sentences import Sentence
from orchestrator.agents.grounding.words import cue, is_past


def faults_in(sentence: Sentence, clauses: list[Clause], index: Index) -> Iterator[Text]:
    for link in LINK.findall(sentence.text):
        if not index.has_link(fold(link)):
            yield Text("No result has the link {link}.", link=link)
    names: list[Mention] = []
    for clause in (clause for clause in clauses if not clause.is_example):
        names = clause.names or names
        unknown = [
            said.text for said in clause.mentions if not _is_known(said, clause, names, index)
        ]
        for name in (*unknown, *_wrong_statuses(clause, index)):
            yield Text("No result shows {name} there.", name=name)


def _is_known(said: Mention, clause: Clause, names: list[Mention], index: Index) -> bool:
    if said.is_day:
        return not clause.states_a_fact or is_known_day(said, clause, names, index)
    is_new = said.is_invented and said.is_id
    return not is_new or index.has_id(said.text, may_repeat=not clause.states_a_fact)


def _wrong_statuses(clause: Clause, index: Index) -> Iterator[str]:
    """A status that is no action's result, such as "overdue", given to a thing that has another."""
    said = {status for status in index.statuses_in(clause.text) if not is_past(status)}
    if said and clause.states_a_fact and cue("has_status", clause.text):
        for name in (name for name in clause.names if name.is_id):
            held = {record.status for record in index.beside(name.names)} - {""}
            if held and held.isdisjoint(said):
                yield min(said)
