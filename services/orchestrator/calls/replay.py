"""After a crash an agent starts again, and its earlier calls are answered from their records."""

from collections.abc import Sequence

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Refusal
from counterfoil_skills.tools import A, R, Tool
from orchestrator.records.run_rows import CallRow


class Interrupted(Refusal):
    status, code = 500, "interrupted"


class Replay:
    def __init__(self, earlier: Sequence[CallRow] = ()) -> None:
        self._earlier = list(earlier)

    def take(self, tool: Tool[A, R], arguments: A) -> CallRow | None:
        """The record of this same call, if it was made before the crash."""
        wanted = (tool.name, arguments.model_dump(mode="json"))
        for row in self._earlier:
            if (row.tool_name, row.request_json) == wanted:
                self._earlier.remove(row)
                return row
        # A model may word the same write differently, so a new one can't be told from a repeat.
        writes = [row.tool_name for row in self._earlier if row.permission_level != "read"]
        if writes and tool.level != "read":
            raise Interrupted(
                Text(
                    "The run was interrupted after it had called {tools}. "
                    "Its trace shows what was done; ask again for the rest.",
                    tools=writes,
                )
            )
        return None
