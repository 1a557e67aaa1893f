"""Builds a router from a LOB's definition."""

from collections.abc import Iterable, Iterator, Mapping

from counterfoil_contracts.supervisor_router.decisions import Basis
from counterfoil_text.language import language_of
from supervisor_router.definition import Definition
from supervisor_router.engine.matcher import Encode, Example, Matcher, scarcity
from supervisor_router.engine.precedents import Precedent, Precedents
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.router import NO_AGENT, Router
from supervisor_router.engine.rules import Rules
from supervisor_router.engine.text import clauses
from supervisor_router.engine.tuning import Tuning, default_tuning
from supervisor_router.sop.parser import Outline, read_sop

MAX_EXAMPLES = 3500
"""The fit holds a matrix with this many rows and columns."""

_AS_REQUEST = {"en": "Can you help me with {}?", "zh": "帮我{}"}


def card_examples(definition: Definition) -> tuple[Example, ...]:
    """A card's name and each clause of its description are examples too."""
    found: list[Example] = []
    for card in definition.cards():
        name = card.name.replace("_", " ").removesuffix(" agent")
        if not card.is_builtin:
            own = {text: Example(text, card.name, "card") for text in card.examples}
            for clause in (*clauses(card.description), name):
                own.setdefault(clause, Example(clause, card.name, "clause"))
            found += own.values()
    return tuple(found)


def training_data(definition: Definition) -> tuple[tuple[str, ...], tuple[Example, ...]]:
    """The matcher's agents and examples. The SOP is left out, so that editing it needs no refit."""
    learned = definition.calibration.lessons if definition.calibration else ()
    cases = dict.fromkeys(Example(each.text, each.agent, "case") for each in learned)
    agents, examples = definition.offered(), (*card_examples(definition), *cases)
    scarce = scarcity(agents, examples)
    requests = (
        Example(_AS_REQUEST[language_of(clause)].format(clause), agent, "request")
        for clause, agent, kind in examples
        if kind == "clause" and agent and scarce[agent]
    )
    return agents, (*examples, *requests)[:MAX_EXAMPLES]


def fit(definition: Definition, encode: Encode | None, matcher: Matcher | None = None) -> Router:
    matcher = matcher or Matcher(*training_data(definition), encode)
    tuning, calibrated = tuning_of(definition, encoder=encode is not None)
    outline, known = read_sop(definition.sop or "", strict=False), targets(definition.names())
    cards_alone = Router(matcher, Precedents((), matcher), Rules((), known, matcher), tuning)
    precedents = [*_corrections(definition), *_sop_examples(outline, known, cards_alone)]
    rules = Rules(outline.rules, known, matcher)
    return Router(matcher, Precedents(precedents, matcher), rules, tuning, calibrated)


def tuning_of(definition: Definition, *, encoder: bool) -> tuple[Tuning, bool]:
    """The tuning in force, and whether it is the calibration's. It needs no fit."""
    tuning, calibrated = default_tuning(encoder), False
    if definition.calibration and definition.calibration.tuning.encoder == encoder:
        tuning, calibrated = definition.calibration.tuning, True
    if definition.scope_threshold is not None:
        tuning = tuning.model_copy(update={"scope": definition.scope_threshold})
    return tuning, calibrated


def targets(agents: Iterable[str]) -> dict[str, str]:
    """The agents and outcomes that an example may name, by their case-folded names."""
    return {name.casefold(): name for name in (*NO_AGENT, *agents)}


def _corrections(definition: Definition) -> Iterator[Precedent]:
    for correction in reversed(definition.corrections):
        if correction.agent in (None, *definition.names()):
            request = RoutingRequest(query=correction.query, history=correction.history)
            said = request.last_said() or request.last_said("assistant")
            yield Precedent(
                correction.query,
                correction.agent or "out_of_scope",
                Basis(kind="correction"),
                history=(said,) if said else None,
                previous_agent=request.previous_agent(),
            )


def _sop_examples(
    outline: Outline, known: Mapping[str, str], cards_alone: Router
) -> Iterator[Precedent]:
    for example in outline.examples:
        if target := known.get(example.agent.casefold()):
            previous = None
            if example.history:  # it names the previous agent, or quotes what was said to it
                said = example.history[-1]
                previous = known.get(said.casefold())
                previous = previous or cards_alone.decide(RoutingRequest.of(said)).choice.agent
            basis = Basis(
                kind="sop_example", example=example.query, scene=example.scene, line=example.line
            )
            yield Precedent(example.query, target, basis, example.history, previous)
