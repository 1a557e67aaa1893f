"""Checks a model's words against what its tools returned and did.

The results are read into records (`result_parser`, `calls`, `index`), and the reply into clauses
(`sentences`, `mentions`, `clauses`). `claims` finds the actions that a clause reports, and
`actions` looks for their receipts. `statements` finds what each figure is said to be, and
`figures`, `counts` and `references` look for that in the records.
"""

from orchestrator.agents.grounding.check import is_question, objections
from orchestrator.agents.grounding.evidence import Evidence, Objection, Observation

__all__ = ["Evidence", "Objection", "Observation", "is_question", "objections"]
