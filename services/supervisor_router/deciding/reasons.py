"""Says why, in the language of the message."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files

from counterfoil_contracts.supervisor_router.decisions import Basis, Candidate, Outcome
from counterfoil_text.language import language_of

_REASONS = tomllib.loads((files(__package__) / "reasons.toml").read_text("utf-8"))


def reason_for(query: str, outcome: Outcome, basis: Basis, candidates: Sequence[Candidate]) -> str:
    words: dict[str, str] = _REASONS[language_of(query)]
    agents = [candidate.agent for candidate in candidates]
    return words[outcome if basis.kind == "cards" and outcome != "route" else basis.kind].format(
        example=basis.example,
        line=basis.line,
        agent=agents[0] if agents else None,
        agents=words["or"].join(agents),
    )
