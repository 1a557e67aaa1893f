"""Turns the card that an A2A agent publishes into a routing card."""

from counterfoil_contracts.supervisor_router.lobs import Card
from supervisor_router.sources.reader import SourceReader

# An agent is a third party. These limits keep its card from outweighing the others.
_EXAMPLES, _EXAMPLE_CHARACTERS, _DESCRIPTION_CHARACTERS = 50, 200, 2000


async def read_agent_card(reader: SourceReader, card: Card) -> Card:
    """The description and examples that the agent at `card.url` gives, under `card.name`."""
    remote = await reader.agent_card(card.url or "")
    if remote is None:
        return Card(name=card.name, url=card.url)
    about = [remote.description, *(t for s in remote.skills for t in (s.name, s.description))]
    examples = [text.strip() for skill in remote.skills for text in skill.examples]
    return Card(
        name=card.name,
        url=card.url,
        description="\n".join(filter(None, about))[:_DESCRIPTION_CHARACTERS],
        examples=tuple(text[:_EXAMPLE_CHARACTERS] for text in examples if text)[:_EXAMPLES],
    )
