"""Reads a campaign from YAML or JSON."""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from counterfoil_contracts.exploration_patrol.campaigns import CampaignPlan
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_runtime.unknown_fields import read_strictly

SHIPPED = Path(__file__).parents[1] / "samples" / "campaign.yaml"


class _Loader(yaml.SafeLoader):
    """Only JSON's scalars are typed. YAML 1.1 would read 7:30 as 450, and 0123 as 83."""

    yaml_implicit_resolvers: dict[Any, Any] = {}

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key appears twice", problem_mark=node.start_mark)
        return mapping


for _tag, _pattern in {
    "null": r"null|~|",
    "bool": r"true|false|True|False|TRUE|FALSE",
    "int": r"0|-?[1-9][0-9]*",
    "float": r"-?(0|[1-9][0-9]*)\.[0-9]*[1-9]",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def read_campaign(file: Path, **overrides: object) -> CampaignPlan:
    try:
        with file.open("rb") as stream:
            written = yaml.load(stream, _Loader)
        if not isinstance(written, dict):
            raise InvalidRequest(
                Text.verbatim(f"{file} must hold a campaign: `name`, `target` and so on.")
            )
        return read_strictly(CampaignPlan, written | overrides)
    except yaml.YAMLError as error:
        raise InvalidRequest(
            Text.verbatim(f"{file} is not YAML or JSON in UTF-8: {error}")
        ) from None
    except ValidationError as error:
        causes = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise InvalidRequest(
            Text.verbatim("\n".join([f"{file} is not a campaign.", *causes]))
        ) from None
