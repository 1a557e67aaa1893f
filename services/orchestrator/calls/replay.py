"""When an agent starts again, its earlier calls are answered from their records."""

from collections.abc import Sequence

from pydantic import JsonValue

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import Interrupted
from counterfoil_skills.tools import A, R, Tool
from orchestrator.records.confirmation_rows import ConfirmationRow
from orchestrator.records.run_rows import CallRow


class Replay:
    def __init__(
        self, earlier: Sequence[CallRow] = (), declined: Sequence[ConfirmationRow] = ()
    ) -> None:
        self.left = {row.id: row for row in earlier}
        """The records that the agent has not come back to yet."""
        self.declined = declined

    def take(self, tool: Tool[A, R], arguments: A, *, by_model: bool) -> CallRow | None:
        """The record of this same call, if it was made before. Raises `NotConfirmed` if it was
        declined, however often it is asked for.

        A skill renders its content from replayed results, so only an upgrade can have changed it.
        A model may mean something else by other content.
        """
        ignored = () if by_model else tool.rendered
        wanted = (tool.name, _without(ignored, arguments.model_dump(mode="json")))
        for row in self.left.values():
            if (row.tool_name, _without(ignored, row.request_json)) == wanted:
                return self.left.pop(row.id)
        for asked in self.declined:
            if (asked.tool, _without(ignored, asked.arguments)) == wanted:
                raise asked.refusal()
        return None

    def refuse_a_possible_repeat(self, tool: str) -> None:
        """An agent that has taken another path may word the same write differently.

        A confirmed call of another tool may be left: it ran when it was approved, out of turn.
        """
        writes = [
            row.tool_name
            for row in self.left.values()
            if row.permission_level != "read" and (not row.confirmation_id or row.tool_name == tool)
        ]
        if writes:
            raise Interrupted(
                Text(
                    "The run was interrupted after it had called {tools}. "
                    "Its trace shows what was done; ask again for the rest.",
                    tools=writes,
                )
            )


def _without(names: Sequence[str], arguments: JsonValue) -> JsonValue:
    if not isinstance(arguments, dict):  # an erasure has blanked them
        return arguments
    return {name: value for name, value in arguments.items() if name not in names}
