"""Turns a validator's errors into a refusal."""

from collections.abc import Mapping, Sequence
from typing import Any

from counterfoil_contracts.refusals import InvalidRequest


def invalid(errors: Sequence[Mapping[str, Any]]) -> InvalidRequest:
    causes = (f"{'.'.join(map(str, e['loc'])) or 'body'}: {e['msg']}" for e in errors[:10])
    return InvalidRequest("; ".join(causes).replace("Value error, ", ""))
