"""The runtime's own words on what a run has changed, and on what it waits for."""

from collections.abc import Sequence

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Confirmation, Effect
from orchestrator.records.confirmation_rows import ConfirmationRow
from orchestrator.records.run_rows import CallRow

_UNDONE_CHARACTERS = 6000


def what_happened(
    effects: Sequence[Effect],
    declined: Sequence[ConfirmationRow] = (),
    failed: Sequence[CallRow] = (),
) -> Text:
    changes = [effect.summary for effect in effects]
    changed = Text("What was changed:\n{changes:lines}", changes=changes)
    undone = [(asked.summary, asked.refusal().detail) for asked in declined]
    undone += (
        (Text("A call of {tool}", tool=c.tool_name), c.error.detail) for c in failed if c.error
    )
    share = _UNDONE_CHARACTERS // (2 * len(undone) or 1)
    lines = [text.shortened(share) for call_and_cause in undone for text in call_and_cause]
    left = Text("What was not done:\n{calls:lines}", calls=lines) if undone else ""
    return Text.lines([changed if effects else Text("Nothing was changed."), left])


def waiting_for(pending: Sequence[Confirmation], effects: Sequence[Effect]) -> Text:
    requests = Text.lines(map(_request, pending))
    if effects:
        return Text.lines([what_happened(effects), requests])
    opening = Text("Nothing has been done yet.")
    return Text.lines([opening, requests]) if pending[1:] else Text.sentences([opening, requests])


def _request(confirmation: Confirmation) -> Text:
    if confirmation.approver is None:
        return Text("Please confirm: {summary}", summary=confirmation.summary)
    return Text(
        "Another person with the role {role} has been asked to approve: {summary}",
        role=confirmation.approver,
        summary=confirmation.summary,
    )
