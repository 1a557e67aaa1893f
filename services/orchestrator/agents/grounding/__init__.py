"""Checks a model's words against what its tools returned and did."""

from orchestrator.agents.grounding.check import is_question, objections
from orchestrator.agents.grounding.evidence import Evidence, Objection, Observation

__all__ = ["Evidence", "Objection", "Observation", "is_question", "objections"]
