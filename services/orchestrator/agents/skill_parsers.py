"""Runs each skill's parser on a message: on a short one at once, on a long one in a child."""

from collections.abc import Mapping
from functools import partial

from counterfoil_runtime.children import run_in_child
from counterfoil_skills import CHILD_LIMITS, ParsedMessage, Request, Skill
from counterfoil_skills.loading import installed_skills

_SHORT_CHARACTERS = 200  # parsing more can take longer than handing it to a child process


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
