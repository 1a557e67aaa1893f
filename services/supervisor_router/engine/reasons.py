"""Explains a routing choice to a person."""

from collections.abc import Sequence

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.supervisor_router.decisions import Basis, Candidate, Outcome


def reason_for(outcome: Outcome, basis: Basis, candidates: Sequence[Candidate]) -> Text:
    agents = [candidate.agent for candidate in candidates]
    match basis.kind, outcome:
        case "sop_example", _:
            return Text(
                'The SOP settles this with the example "{example}" on line {line}.',
                example=basis.example,
                line=basis.line,
            )
        case "sop_rule", _:
            return Text(
                'The SOP settles this with the rule "{rule}" on line {line}.',
                rule=basis.example,
                line=basis.line,
            )
        case "correction", _:
            return Text("An operator has corrected a message like this one.")
        case "model", _:
            return Text("The language model decided by the SOP and the cards.")
        case "history", _:
            return Text("The message carries on the conversation with {agent}.", agent=agents[0])
        case _, "route":
            return Text(
                'The message is closest to the card of {agent}: "{example}".',
                agent=agents[0],
                example=basis.example,
            )
        case _, "clarify" if len(agents) < 2:
            return Text("The SOP's rules disagree about this message.")
        case _, "clarify":
            return Text("The message could be for {agents:or}.", agents=agents)
    return Text("No agent's card or SOP example resembles the message.")
