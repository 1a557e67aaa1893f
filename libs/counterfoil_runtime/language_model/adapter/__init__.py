"""The only code that imports Pydantic AI."""

from counterfoil_runtime.language_model.adapter.request import Adapter

__all__ = ["Adapter"]
