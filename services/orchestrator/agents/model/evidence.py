"""Collects what a run's tools returned and did, for the check of a model's words."""

import re
from decimal import Decimal
from typing import Any

from pydantic import JsonValue

from counterfoil_runtime.language_model import ToolRequest
from orchestrator.agents.grounding import Evidence, Observation
from orchestrator.calls import results
from orchestrator.calls.turn import RecordedTurn
from orchestrator.records import effects
from orchestrator.records.history import ConversationHistory
from orchestrator.records.run_rows import CallRow
from orchestrator.tables import tool_calls

_EARLIER_CALLS = 20
_NUMBER = re.compile(r"(?<![\w.-])-?\d+(?:,\d{3})*(?:\.\d+)?(?![\d-])", re.ASCII)  # not in a date


async def gather(
    turn: RecordedTurn, history: ConversationHistory, given: list[Observation]
) -> Evidence:
    """`given` has what no call's record shows: refusals, a skill's instructions, handed results."""
    seen = [observe(turn, call) for call in turn.calls if call.status == "succeeded"]
    if any(call.tool_name == "start_child_run" for call in turn.calls):
        own = {call.id for call in turn.calls}
        made = [e for e in await effects.of_run(turn.reads, turn.record.id) if e.call_id not in own]
        rows = tool_calls.select().where(tool_calls.c.id.in_([each.call_id for each in made]))
        seen += [observe(turn, row) for row in await turn.reads.all(CallRow, rows) if not row.error]
    before = tool_calls.select().where(
        tool_calls.c.run_id.in_([earlier.id for earlier in history.exchanges]),
        tool_calls.c.response_json.is_not(None),
    )
    before = before.order_by(tool_calls.c.id.desc()).limit(_EARLIER_CALLS)
    earlier = await turn.reads.all(CallRow, before) if history.exchanges else []
    return Evidence(
        [*given, *seen],
        turn.request.message,
        turn.run.today,
        [observe(turn, call) for call in reversed(earlier)],
    )


def observe(turn: RecordedTurn, call: CallRow) -> Observation:
    return Observation(
        call.tool_name,
        _description(turn, call.tool_name),
        call.request_json,
        _output(turn, call),
        "written" if effects.is_write(call) else "read",
        call.summary.render(turn.run.language) if call.summary and effects.is_write(call) else "",
    )


def _output(turn: RecordedTurn, call: CallRow) -> JsonValue:
    output = results.output_for_a_model(turn, call)
    match call.tool_name, call.request_json, output:
        case "run_python", {"code": str(code)}, {"stdout": str(printed)}:
            return {"stdout": _without_literals(printed, code)}
    return output


def _without_literals(printed: str, code: str) -> str:
    """A figure that the model typed into its code is its own word, even once it is printed."""
    typed = {Decimal(number.replace(",", "")) for number in _NUMBER.findall(code)}
    typed |= {Decimal(number) for number in _NUMBER.findall(code.replace(",", " "))}
    return _NUMBER.sub(lambda n: "…" if Decimal(n[0].replace(",", "")) in typed else n[0], printed)


def refused(turn: RecordedTurn, request: ToolRequest, arguments: Any) -> Observation:
    return Observation(request.name, _description(turn, request.name), arguments, None, "refused")


def _description(turn: RecordedTurn, name: str) -> str:
    return tool.description if (tool := turn.offers.declared(name)) else ""
