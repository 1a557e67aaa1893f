"""The skill and the prompt for an agent, which `counterfoil skills export` writes out."""

from arr_ingest.agent.skill_bundle import bundle

__all__ = ["bundle"]
