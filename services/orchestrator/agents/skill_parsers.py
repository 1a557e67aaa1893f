"""Has skills parse a message: a short one at once, and a long one in a child process."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from counterfoil_runtime.children import run_in_child
from counterfoil_skills import CHILD_LIMITS, Fit, ParsedMessage, Request, Skill
from counterfoil_skills.loading import installed_skills
from orchestrator.agents.forms import chat as forms
from orchestrator.agents.forms.form import Form
from orchestrator.records.checkpoints import Route
from orchestrator.records.history import ConversationHistory

_SHORT_CHARACTERS = 200  # parsing more can take longer than handing it to a child process


def request_for(skill: Skill, request: Request, history: ConversationHistory) -> Request:
    memory = history.memories.get(skill.name, {})
    before = history.memories.get(history.scenario or "", {})
    return replace(
        request,
        memory=memory,
        follows=history.scenario == skill.name,
        follows_another=history.scenario not in (None, skill.name),
        previous_memory=before,
    )


async def parse_for(skill: Skill, request: Request, route: Route) -> ParsedMessage:
    """By the skill's own parser, or else for the form of the route's tool."""
    if skill.chat:
        return (await parse_all({skill.name: skill}, {skill.name: request}))[skill.name]
    # What the person has chosen or filled in is not left to a model.
    for_model = not (route.form or route.is_submission or (route.message and route.tool))
    if (tool := next((each for each in skill.tools if each.name == route.tool), None)) is None:
        return ParsedMessage(Fit.POSSIBLE, for_model=for_model)
    if route.form:
        return forms.go_on(Form.of(tool, route.form), request)
    return replace(forms.begin(tool, skill, request), for_model=for_model)


async def parse_all(
    skills: Mapping[str, Skill], requests: Mapping[str, Request]
) -> dict[str, ParsedMessage]:
    """The requests and the results are by the skill's name."""
    if all(map(_is_short, requests.values())):
        return _parse(requests, skills)
    return await run_in_child(partial(_parse, requests), CHILD_LIMITS)


def _is_short(request: Request) -> bool:
    """A skill may remember an earlier message, and parse it again with this one."""
    texts = (text for text in (request.message, *request.memory.values()) if isinstance(text, str))
    return sum(map(len, texts)) <= _SHORT_CHARACTERS


def _parse(
    requests: Mapping[str, Request], skills: Mapping[str, Skill] | None = None
) -> dict[str, ParsedMessage]:
    """A child process loads the skills itself, because they can't be pickled."""
    skills = skills or installed_skills()
    chats = ((name, skills[name].chat) for name in requests if name in skills)
    return {name: chat.parse(requests[name]) for name, chat in chats if chat}
