"""An A2A agent's own card. Versions 0.3 and 1.0 agree on the little that routing takes from it."""

from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from pydantic import ValidationError

from counterfoil_contracts.messages import Model
from counterfoil_contracts.supervisor_router.lobs import Card, SourceUnreadable
from supervisor_router.sources.reader import Reader, shown

_WELL_KNOWN = ".well-known/agent-card.json"
_MAX_BYTES = 256 * 1024
# An agent is another party. It may describe itself, but not drown out the others.
_EXAMPLES, _EXAMPLE_CHARACTERS, _DESCRIPTION_CHARACTERS = 50, 200, 2000


class _Skill(Model):
    name: str
    description: str | None = None
    examples: tuple[str, ...] | None = None


class _AgentCard(Model):
    description: str | None = None
    skills: tuple[_Skill, ...]


async def read_agent_card(reader: Reader, card: Card) -> Card:
    """What the agent at `card.url` says of itself, under our name for it."""
    url = card.url or ""
    try:
        remote = _AgentCard.model_validate_json(await _fetch(reader, url))
    except ValidationError:
        raise SourceUnreadable(f"{shown(url)} gave no A2A card with skills.") from None
    about = [remote.description, *(t for s in remote.skills for t in (s.name, s.description))]
    examples = [text.strip() for skill in remote.skills for text in skill.examples or ()]
    return Card(
        name=card.name,
        url=card.url,
        description="\n".join(filter(None, about))[:_DESCRIPTION_CHARACTERS],
        examples=tuple(text[:_EXAMPLE_CHARACTERS] for text in examples if text)[:_EXAMPLES],
    )


async def _fetch(reader: Reader, url: str) -> bytes:
    path = urlsplit(url).path.rstrip("/")
    if path.endswith(".json"):
        return await reader.web(url, _MAX_BYTES)
    if path:
        with suppress(SourceUnreadable):
            return await reader.web(urljoin(url, f"{path}/{_WELL_KNOWN}"), _MAX_BYTES)
    return await reader.web(urljoin(url, f"/{_WELL_KNOWN}"), _MAX_BYTES)
