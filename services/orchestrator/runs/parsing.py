"""The parse by itself, for a caller that wants to know what a message would be taken for."""

from counterfoil_contracts.orchestrator.runs import Parse, ParseMessage
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.work import Work
from orchestrator.runs import rows
from orchestrator.runs.history import History
from orchestrator.runs.starting import spoken
from orchestrator.runs.turn import Turn
from orchestrator.runs.understanding import understand
from orchestrator.state import Orchestrator

feature = Feature()


@feature.handles(ParseMessage)
async def parse_message(query: ParseMessage, work: Work[Orchestrator]) -> Parse:
    unrecorded = rows.new_run(
        work,
        work.id,
        work.actor.id,
        message=query.message,
        context=query.context_json,
        language=spoken(query.message, work.state.settings.language),
    )
    return (await understand(await Turn.begin(work, unrecorded), History())).parse()
