"""After a crash an agent starts again, and its earlier calls are answered from their records."""

from collections.abc import Sequence

from pydantic import JsonValue

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Refusal
from counterfoil_skills.tools import A, R, Tool
from orchestrator.records.run_rows import CallRow


class Interrupted(Refusal):
    status, code = 500, "interrupted"


class Replay:
    def __init__(self, earlier: Sequence[CallRow] = ()) -> None:
        self._earlier = list(earlier)

    def take(self, tool: Tool[A, R], arguments: A, *, by_model: bool) -> CallRow | None:
        """The record of this same call, if it was made before the crash.

        A skill renders its content from replayed results, so only an upgrade can have changed it.
        A model may mean something else by other content.
        """
        ignored = () if by_model else tool.rendered
        wanted = (tool.name, _without(ignored, arguments.model_dump(mode="json")))
        for row in self._earlier:
            if (row.tool_name, _without(ignored, row.request_json)) == wanted:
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


def _without(names: Sequence[str], arguments: JsonValue) -> JsonValue:
    if not isinstance(arguments, dict):  # an erasure has blanked them
        return arguments
    return {name: value for name, value in arguments.items() if name not in names}
