"""Answers a message that was not understood with a question. No tool is called."""

from collections.abc import Iterator, Sequence
from itertools import islice

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Confirmation, SuggestedAction
from counterfoil_skills import Reply, Skill
from counterfoil_skills.tools import LEVELS
from counterfoil_text import language_of
from orchestrator.agents.routing import RoutedMessage
from orchestrator.calls.turn import RecordedTurn
from orchestrator.records.checkpoints import Choice
from orchestrator.registry.office import OFFICE
from orchestrator.tables import confirmations

_MAX_SUGGESTIONS = 8


async def ask_back(routing: RoutedMessage, turn: RecordedTurn) -> Reply:
    route, skill = routing.kept(), routing.skill
    if route.confirmation_ids:
        waiting = confirmations.select().where(confirmations.c.id.in_(route.confirmation_ids))
        found = await turn.reads.all(Confirmation, waiting.order_by(confirmations.c.id))
        links = (SuggestedAction(label=Text("Open the confirmation"), url=x.url) for x in found)
        return _blocked(Text.lines(map(_how_to_confirm, found)), tuple(links))
    if route.is_submission:
        return _blocked(Text("That form is no longer open, so nothing was done."))
    if route.choices:
        return _ask_to_choose(route.choices, route.degraded)
    if skill and not skill.tools:
        return _blocked(Text("The skill {name} needs a language model.", name=skill.name))
    if skill:
        for tool in skill.tools if all(turn.offers.why_not(t.name) for t in skill.tools) else ():
            await turn.allow(tool.name)  # its refusal names the role that the account lacks
    if route.lob == OFFICE:
        return _suggest(turn)
    if route.decision and route.decision.outcome == "clarify":
        agents = [candidate.agent for candidate in route.decision.candidates]
        return _blocked(Text("Which of these do you need: {agents}?", agents=agents))
    return _blocked(
        Text(
            "No agent of {lob} handles that. Could you say more about what you need?", lob=route.lob
        )
    )


def _how_to_confirm(waiting: Confirmation) -> Text:
    if waiting.approver:
        return Text(
            "A message can't confirm. Another person with the role {role} decides this, from "
            "their inbox or at {url}: {summary}",
            role=waiting.approver,
            url=waiting.url,
            summary=waiting.summary,
        )
    return Text(
        "A message can't confirm. Use the button of this confirmation, or open {url}: {summary}",
        url=waiting.url,
        summary=waiting.summary,
    )


def _ask_to_choose(choices: Sequence[Choice], router_is_down: bool) -> Reply:
    """The numbers are for a client without buttons."""
    question = Text("I am not sure what you need. Choose one, or reply with its number:")
    lines = [Text("{number}. {label}", number=n, label=x.label) for n, x in enumerate(choices, 1)]
    cause = Text("The router is not answering.") if router_is_down else ""
    buttons = (
        SuggestedAction(label=x.label, message=y) for x, y in zip(choices, lines, strict=True)
    )
    return _blocked(Text.lines([Text.sentences([cause, question]), *lines]), tuple(buttons))


def _suggest(turn: RecordedTurn) -> Reply:
    skills = (skill for name, skill in turn.offers.skills.items() if not turn.offers.why_not(name))
    every = (example for skill in skills for example in _examples_of(skill, turn))
    examples = list(islice(every, _MAX_SUGGESTIONS))
    answer = Text(
        "I am not sure what you need. I can help with requests like these:\n{examples:bullets}",
        examples=examples,
    )
    return _blocked(answer, tuple(SuggestedAction(label=e, message=e) for e in examples))


def _examples_of(skill: Skill, turn: RecordedTurn) -> Iterator[Text]:
    """Without a parser, a skill is shown by examples of the two safest tools of the account."""
    if skill.chat:
        yield skill.chat.suggestion
        return
    usable = [tool for tool in skill.tools if not turn.offers.why_not(tool.name)]
    for tool in sorted(usable, key=lambda tool: LEVELS.index(tool.level))[:2]:
        examples = (x for x in tool.examples if language_of(x) == turn.run.language)
        yield next(map(Text.verbatim, examples), tool.label)


def _blocked(answer: Text, actions: tuple[SuggestedAction, ...] = ()) -> Reply:
    return Reply(answer=answer, suggested_actions=actions, status="blocked")
