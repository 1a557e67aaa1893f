"""The skill's settings, and the policy file that one of them names."""

import hashlib
from functools import lru_cache
from pathlib import Path

import yaml
from pydantic import ValidationError

from counterfoil_contracts.orchestrator.expenses import Policy, PolicyInvalid
from counterfoil_contracts.validation import invalid
from counterfoil_skills import SkillSettings, plain_yaml


class ExpenseSettings(SkillSettings):
    expense_policy: Path = Path(__file__).with_name("policy.yaml")
    receipt_day_first: bool = True
    """How a printed date such as 03/04/2026 is read. It is marked for review either way."""


def policy() -> Policy:
    """As the file says now. A broken file stops the checks from passing, and says why."""
    return _parsed(_content())


def policy_sha256() -> str:
    return hashlib.sha256(_content()).hexdigest()


def company_currency() -> str:
    """For the parser, which sees every skill's messages and so must not fail with the file."""
    try:
        return policy().currency
    except PolicyInvalid:
        return Policy().currency


def _content() -> bytes:
    try:
        return ExpenseSettings().expense_policy.expanduser().read_bytes()
    except OSError as error:
        raise _broken(error.strerror) from None


@lru_cache(maxsize=1)
def _parsed(content: bytes) -> Policy:
    try:
        if not (stated := plain_yaml.load(content)):
            raise _broken("it is empty")
        return Policy.model_validate(stated)
    except yaml.YAMLError as error:
        raise _broken(" ".join(str(error).split())) from None
    except ValidationError as error:
        raise _broken(invalid(error.errors()).detail) from None


def _broken(cause: str | None) -> PolicyInvalid:
    return PolicyInvalid(
        f"The expense policy can't be read ({cause}). An administrator must mend the file that "
        "COUNTERFOIL_EXPENSE_POLICY names."
    )
