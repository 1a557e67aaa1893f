"""Nobody waits for a background run, so its result goes to the inbox."""

from counterfoil_contracts.console import run_page
from counterfoil_contracts.orchestrator.runs import Result
from counterfoil_contracts.orchestrator.tasks import StandingTask
from counterfoil_runtime.work import Work
from orchestrator.inbox.sending import Notice, notify
from orchestrator.phrases import Text, say
from orchestrator.runs.rows import RunRow
from orchestrator.tables import standing_tasks


async def announce(work: Work, run: RunRow, status: str, result: Result) -> None:
    task = await work.db.first(StandingTask, standing_tasks.select().filter_by(id=run.task_id))
    notice = Notice(
        kind="task_result",
        title=say.both(f"task_{status}", name=task.name if task else run.message[:80]),
        body=Text.verbatim(result.answer),
        link=result.files[-1].download_url if result.files else run_page(run.id),
        run_id=run.id,
    )
    roles = [task.notify_role] if task and task.notify_role else []
    notify(work, notice, accounts=[run.account_id], roles=roles)
