"""Warns about parts of a valid SOP that probably don't do what their author meant."""

from collections.abc import Iterator, Mapping

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.supervisor_router.decisions import RouteChoice, Turn
from counterfoil_contracts.supervisor_router.sops import SopExample, SopWarning, WarningCode
from supervisor_router.definition import Definition
from supervisor_router.engine.builder import targets
from supervisor_router.engine.request import RoutingRequest
from supervisor_router.engine.router import Router, target_of
from supervisor_router.engine.text import plain
from supervisor_router.sop.parser import SECTIONS, Outline, read_sop
from supervisor_router.sop.rules import has_arrow

_MAX_WARNINGS = 50
_NAME_CHARACTERS = 100


def review(definition: Definition, router: Router, *, has_model: bool) -> tuple[SopWarning, ...]:
    if definition.sop is None:
        no_sop = _warn("no_sop", None, Text("There is no SOP, so the cards alone decide."))
        return (no_sop, *_idle_corrections(definition))
    outline = read_sop(definition.sop, strict=False)
    known = targets(definition.names())
    found = [
        *_format_problems(outline),
        *_unknown_agents(outline, known),
        *_idle_corrections(definition),
        *_contradictions(outline.examples),
        *_empty_scenes(outline),
        *(() if has_model else _rules_for_a_model(outline)),
        *_replay(outline.examples, known, router),
    ]
    return capped(sorted(found, key=lambda warning: warning.line or 0))


def capped(warnings: list[SopWarning]) -> tuple[SopWarning, ...]:
    """The first warnings and a count of the rest, so that a reply fits in one message."""
    if (more := len(warnings) - _MAX_WARNINGS) <= 0:
        return tuple(warnings)
    rest = Text.plural(
        "There is {count} more warning.", "There are {count} more warnings.", count=more
    )
    return (*warnings[:_MAX_WARNINGS], _warn("more_warnings", None, rest))


def _format_problems(outline: Outline) -> Iterator[SopWarning]:
    for tag in SECTIONS:
        if tag not in outline.sections:
            yield _warn("missing_section", None, Text("The section [{tag}] is missing.", tag=tag))
    for line in outline.unread:
        yield _warn(
            "unread_example",
            line.number,
            Text(
                "This looks like an example, but is not read. Write it on one line of a "
                'section, outside a code block, as: Query: "..." → `agent`'
            ),
        )


def _unknown_agents(outline: Outline, known: Mapping[str, str]) -> Iterator[SopWarning]:
    named = [(example.line, example.agent) for example in outline.examples]
    named += [(rule.line, rule.agent) for rule in outline.rules]
    for line, agent in named:
        if agent.casefold() not in known:
            detail = Text(
                "This LOB has no agent {agent}, so nothing is routed to it.",
                agent=agent[:_NAME_CHARACTERS],
            )
            yield _warn("unknown_agent", line, detail)


def _idle_corrections(definition: Definition) -> Iterator[SopWarning]:
    named = {correction.agent for correction in definition.corrections if correction.agent}
    if gone := sorted(named - set(definition.names())):
        detail = Text(
            "This LOB has no agent {agents}, so the corrections that name it are idle.",
            agents=gone[:10],
        )
        yield _warn("unknown_agent", None, detail)


def _contradictions(examples: list[SopExample]) -> Iterator[SopWarning]:
    first: dict[object, SopExample] = {}
    for example in examples:
        history = example.history and tuple(map(plain, example.history))
        earlier = first.setdefault((plain(example.query), history), example)
        if earlier.agent.casefold() != example.agent.casefold():
            detail = Text(
                "This contradicts line {line}, which sends it to {agent}.",
                line=earlier.line,
                agent=earlier.agent[:_NAME_CHARACTERS],
            )
            yield _warn("contradiction", example.line, detail)


def _empty_scenes(outline: Outline) -> Iterator[SopWarning]:
    with_rules = {rule.line for rule in outline.rules}
    for scene in outline.scenes:
        if scene.title and not (scene.examples or with_rules & {x.number for x in scene.prose}):
            detail = Text("This scene only describes features, and settles nothing. Add examples.")
            yield _warn("features_only", scene.heading.number, detail)


def _rules_for_a_model(outline: Outline) -> Iterator[SopWarning]:
    with_rules = {rule.line for rule in outline.rules}
    prose = outline.global_rules.prose if outline.global_rules else []
    if unread := [line.number for line in prose if line.number not in with_rules]:
        detail = Text(
            "Only a language model reads these rules, and none is set. Examples need none."
        )
        yield _warn("needs_model", unread[0], detail)
    for line in (line for scene in outline.scenes for line in scene.prose):
        if has_arrow(line.text) and line.number not in with_rules:
            detail = Text(
                "This line has an arrow, but only a language model can read it. "
                "To make it a rule, end it with: → `agent`"
            )
            yield _warn("needs_model", line.number, detail)
    shown = {(example.scene, example.agent.casefold()) for example in outline.examples}
    for rule in outline.rules:
        if rule.needs_model and (rule.scene, rule.agent.casefold()) not in shown:
            detail = Text(
                "Without a language model this rule has no effect. Add an example for {agent}.",
                agent=rule.agent,
            )
            yield _warn("needs_model", rule.line, detail)


def _replay(
    examples: list[SopExample], known: Mapping[str, str], router: Router
) -> Iterator[SopWarning]:
    for example in examples:
        if expected := known.get(example.agent.casefold()):
            turns = [Turn(text=t, agent=known.get(t.casefold())) for t in example.history or ()]
            choice = router.decide(RoutingRequest.of(example.query, turns)).choice
            if (got := target_of(choice)) != expected:
                detail = Text(
                    "Replayed, this goes to {got} and not to {expected}. {reason}",
                    got=got,
                    expected=expected,
                    reason=_cause(choice),
                )
                yield _warn("replay_failed", example.line, detail)


def _cause(choice: RouteChoice) -> Text:
    """An example is named by its line: quoting it in every warning could overflow a message."""
    if choice.basis.line:
        return Text("The example on line {line} decides it.", line=choice.basis.line)
    return Text("The cards decide it.") if choice.basis.example else choice.reason


def _warn(code: WarningCode, line: int | None, detail: Text) -> SopWarning:
    return SopWarning(code=code, line=line, detail=detail)
