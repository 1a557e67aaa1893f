"""The content of one version of a LOB. It is stored as JSON, so don't rename its fields."""

import hashlib
from typing import Self

from counterfoil_contracts.models import Model
from counterfoil_contracts.supervisor_router.decisions import Correction
from counterfoil_contracts.supervisor_router.lobs import Card, Source
from supervisor_router.engine.tuning import Tuning


def md5(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


class LearnedExample(Model):
    """A calibration case that the matcher uses as an example."""

    text: str
    agent: str | None


class Calibration(Model):
    tuning: Tuning
    lessons: tuple[LearnedExample, ...]


class DefaultLob(Model):
    """The cards and the SOP that a service installs for a LOB of its own."""

    agents: tuple[Card, ...] = ()
    sop: str | None = None


class Definition(Model):
    agents: tuple[Card, ...] = ()
    sop: str | None = None
    remote_cards: tuple[Card, ...] = ()
    corrections: tuple[Correction, ...] = ()
    calibration: Calibration | None = None
    scope_threshold: float | None = None
    """Set by hand. It outranks the default and the calibration's."""

    validate_format: bool = True
    sop_source: Source | None = None
    source_is_configured: bool = False
    """The source comes from the configuration file, so the API's limits don't apply to it."""
    card_ttl: float = 300
    # The last content from each writer, which overwrites the LOB only when that content changes.
    source_hash: str | None = None
    config_hash: str | None = None
    config_threshold: float | None = None
    shipment: DefaultLob = DefaultLob()

    def changed(self, **fields: object) -> Self:
        return self.model_copy(update=fields)

    def sop_hash(self) -> str | None:
        return None if self.sop is None else md5(self.sop)

    def calibration_hash(self) -> str | None:
        return None if self.calibration is None else md5(self.calibration.model_dump_json())

    def watching(self, source: Source | None, sop: str | None) -> Self:
        """With a source that was named through the API, and the SOP that was just read there."""
        source_hash = md5(sop) if source and sop else None
        return self.changed(sop_source=source, source_hash=source_hash, source_is_configured=False)

    def names(self) -> list[str]:
        return [card.name for card in self.agents]

    def offered(self) -> tuple[str, ...]:
        """The agents that may be chosen: all but the fallbacks."""
        return tuple(card.name for card in self.agents if not card.is_builtin)

    def with_agents(self, agents: tuple[Card, ...]) -> Self:
        """Drops the calibration if an agent is added or removed."""
        same = {card.name for card in agents} == set(self.names())
        addresses = {(card.name, card.url) for card in agents}
        return self.changed(
            agents=agents,
            remote_cards=tuple(c for c in self.remote_cards if (c.name, c.url) in addresses),
            calibration=self.calibration if same else None,
        )

    def with_remote_cards(self, fetched: list[Card]) -> Self:
        known = {(card.name, card.url): card for card in (*self.remote_cards, *fetched)}
        addresses = ((card.name, card.url) for card in self.agents)
        return self.changed(remote_cards=tuple(known[key] for key in addresses if key in known))

    def cards(self) -> list[Card]:
        """Each agent's configured card, joined with its A2A card."""
        remote = {card.name: card for card in self.remote_cards}
        return [_joined(card, remote.get(card.name)) for card in self.agents]


def _joined(card: Card, more: Card | None) -> Card:
    if more is None:
        return card
    description = f"{card.description}\n{more.description}".strip()
    examples = (*card.examples, *more.examples)
    return card.model_copy(update={"description": description, "examples": examples})
