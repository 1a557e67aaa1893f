"""Counterfoil's Python client. With `counterfoil_contracts`, it is all that is public."""

from counterfoil.client import Client
from counterfoil_contracts.refusals import Refusal

__all__ = ["Client", "Refusal"]
