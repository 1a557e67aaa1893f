"""The configuration file: each LOB's SOP source, agents and scope threshold."""

from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.supervisor_router.lobs import (
    Card,
    Cards,
    LobName,
    ScopeThreshold,
    Source,
)
from counterfoil_contracts.validation import invalid
from counterfoil_runtime import plain_yaml
from supervisor_router.definition import Definition, md5
from supervisor_router.sources.reader import path_of, scheme_of

MAX_CONFIG_BYTES = 2 * 1024 * 1024

_SourceUrl = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]


class LobConfig(Model):
    """One LOB's part of the configuration file."""

    agents: Cards | None
    source: Source | None
    validate_format: bool
    card_ttl: float
    scope_threshold: float | None

    def applied_to(self, live: Definition) -> Definition:
        """Cards or a threshold that were set through the API are kept until the file's change."""
        cards_hash = md5(self.model_dump_json(include={"agents"}, exclude_defaults=True))
        if self.agents and cards_hash != live.config_hash:
            live = live.with_agents(self.agents)
        if (threshold := self.scope_threshold) != live.config_threshold:
            live = live.changed(scope_threshold=threshold, config_threshold=threshold)
        if self.source or live.source_is_configured:
            same = self.source and live.sop_source and self.source.url == live.sop_source.url
            live = live.changed(
                sop_source=self.source,
                source_hash=live.source_hash if same else None,
                source_is_configured=self.source is not None,
                validate_format=self.validate_format,
            )
        return live.changed(config_hash=cards_hash, card_ttl=self.card_ttl)


class _ConfigSection(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)


class _AgentConfig(Card):
    model_config = ConfigDict(extra="forbid")


class _SkillsConfig(_ConfigSection):
    lob_skills: dict[LobName, _SourceUrl] = {}
    cache_enabled: bool = True
    cache_ttl: float = Field(300, ge=1, le=86400)
    validate_format: bool = True


class _ConfigFile(_ConfigSection):
    skills_config: _SkillsConfig = _SkillsConfig()
    remote_agents: dict[LobName, dict[str, _AgentConfig]] = {}
    scope_threshold: dict[LobName, ScopeThreshold] = {}

    @field_validator("remote_agents", mode="before")
    @classmethod
    def _named_by_their_keys(cls, lobs: Any) -> Any:
        for agents in lobs.values() if isinstance(lobs, dict) else ():
            for key, card in agents.items() if isinstance(agents, dict) else ():
                if isinstance(card, dict):
                    card.setdefault("name", key)
        return lobs

    @model_validator(mode="after")
    def _thresholds_name_its_lobs(self) -> Self:
        if strays := sorted(self.scope_threshold.keys() - self.lobs()):
            raise ValueError(
                Text(
                    "scope_threshold names {lob}, which is in neither lob_skills nor remote_agents",
                    lob=strays[0],
                )
            )
        return self

    def lobs(self) -> list[str]:
        return list(self.skills_config.lob_skills | self.remote_agents)

    def lob_config(self, lob: str, folder: Path) -> LobConfig:
        skills, source = self.skills_config, None
        if url := skills.lob_skills.get(lob):
            url = str(path_of(url, folder)) if scheme_of(url) == "file" else url
            source = Source(url=url, cache_enabled=skills.cache_enabled, cache_ttl=skills.cache_ttl)
        cards = tuple(Card(**dict(card)) for card in self.remote_agents.get(lob, {}).values())
        return LobConfig(
            agents=cards or None,
            source=source,
            validate_format=skills.validate_format,
            card_ttl=skills.cache_ttl,
            scope_threshold=self.scope_threshold.get(lob),
        )


def read_config(content: bytes, folder: Path) -> dict[str, LobConfig]:
    """Each LOB's configuration. Paths are relative to `folder`. Raises `InvalidRequest`."""
    try:
        file = _ConfigFile.model_validate(plain_yaml.load(content) or {})
        return {lob: file.lob_config(lob, folder) for lob in file.lobs()}
    except yaml.YAMLError as error:
        mark = error.problem_mark if isinstance(error, yaml.MarkedYAMLError) else None
        detail = Text("Configuration: {cause}", cause=plain_yaml.explain(error))
        raise InvalidRequest(detail, line=mark and mark.line + 1) from None
    except ValidationError as error:
        cause = invalid(error.errors()).detail
        raise InvalidRequest(Text("Configuration: {cause}", cause=cause)) from None
