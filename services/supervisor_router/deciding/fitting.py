"""From a LOB's definition to its router."""

from collections.abc import Iterable, Iterator

from counterfoil_contracts.supervisor_router.decisions import Basis
from supervisor_router.deciding.matcher import Encode, Example, Matcher
from supervisor_router.deciding.precedents import Precedent, Precedents
from supervisor_router.deciding.router import NO_AGENT, Router
from supervisor_router.deciding.situation import Situation
from supervisor_router.deciding.text import clauses
from supervisor_router.deciding.tuning import shipped_tuning
from supervisor_router.definition import Definition
from supervisor_router.sop.outline import read_sop

MAX_EXAMPLES = 3500
"""The fit holds a matrix with this many rows and columns."""


def card_examples(definition: Definition) -> tuple[Example, ...]:
    """A card's name and each clause of its description are examples too."""
    found = []
    for card in definition.cards():
        name = card.name.replace("_", " ").removesuffix(" agent")
        texts = (*card.examples, *clauses(card.description), name)
        found += [Example(text, card.name, "card") for text in texts if not card.is_builtin]
    return tuple(dict.fromkeys(found))


def syllabus(definition: Definition) -> tuple[tuple[str, ...], tuple[Example, ...]]:
    """All that a matcher depends on. The SOP is no part of it, so that an edit is quick."""
    lessons = definition.calibration.lessons if definition.calibration else ()
    cases = dict.fromkeys(Example(lesson.text, lesson.agent, "case") for lesson in lessons)
    return definition.offered(), (*card_examples(definition), *cases)[:MAX_EXAMPLES]


def fit(definition: Definition, encode: Encode | None, matcher: Matcher | None = None) -> Router:
    matcher = matcher or Matcher(*syllabus(definition), encode)
    tuning = shipped_tuning(encode is not None)
    if definition.calibration and definition.calibration.tuning.encoder == tuning.encoder:
        tuning = definition.calibration.tuning
    cards_alone = Router(matcher, Precedents((), matcher), tuning)
    precedents = [*_corrections(definition), *_sop_examples(definition, cards_alone)]
    return Router(matcher, Precedents(precedents, matcher), tuning)


def targets(agents: Iterable[str]) -> dict[str, str]:
    """What an example may point to, by its name without case."""
    return {name.casefold(): name for name in (*NO_AGENT, *agents)}


def _corrections(definition: Definition) -> Iterator[Precedent]:
    for correction in reversed(definition.corrections):
        if correction.agent in (None, *definition.names()):
            situation = Situation(query=correction.query, history=correction.history)
            said = situation.last_said() or situation.last_said("assistant")
            yield Precedent(
                correction.query,
                correction.agent or "out_of_scope",
                Basis(kind="correction"),
                history=(said,) if said else None,
                previous_agent=situation.previous_agent(),
            )


def _sop_examples(definition: Definition, cards_alone: Router) -> Iterator[Precedent]:
    if definition.sop is None:
        return
    known = targets(definition.names())
    for example in read_sop(definition.sop, strict=False).examples:
        if target := known.get(example.agent.casefold()):
            previous = None
            if example.history:  # it names the previous agent, or quotes what was said to it
                said = example.history[-1]
                previous = known.get(said.casefold())
                previous = previous or cards_alone.decide(Situation.of(said)).verdict.agent
            basis = Basis(
                kind="sop_example", example=example.query, scene=example.scene, line=example.line
            )
            yield Precedent(example.query, target, basis, example.history, previous)
