from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from counterfoil_contracts.services import ORCHESTRATOR
from counterfoil_contracts.supervisor_router.lobs import OUTCOMES
from counterfoil_runtime import children
from counterfoil_runtime.language_model import LanguageModel
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.service import Service
from counterfoil_skills import Tool
from counterfoil_skills.skill import installed_skills
from orchestrator import tables
from orchestrator.builtin_tools.export_file import export_file
from orchestrator.builtin_tools.run_python import run_python
from orchestrator.builtin_tools.start_child_run import start_child_run
from orchestrator.calls import attestation
from orchestrator.executor import call_executor, run_executor
from orchestrator.handlers import (
    capabilities,
    capability_queries,
    confirmations,
    conversations,
    erasure,
    retention,
    revocation,
    roles,
    run_queries,
    runs,
    tool_calls,
)
from orchestrator.hermes import handlers as task_handlers
from orchestrator.hermes import triggers
from orchestrator.inbox import delivery, listeners
from orchestrator.inbox import handlers as inbox_handlers
from orchestrator.mcp_client.connections import McpConnections
from orchestrator.registry import office
from orchestrator.sandbox.bubblewrap import Sandbox
from orchestrator.settings import OrchestratorSettings
from orchestrator.skill_folders.folders import SkillFolders
from orchestrator.state import Orchestrator

SKILLS = installed_skills()
CORE = (
    *(runs, run_queries, conversations, revocation, erasure, retention),
    *(tool_calls, confirmations, capabilities, capability_queries, office, roles),
    *(run_executor, call_executor, attestation),
    *(task_handlers, triggers, inbox_handlers, delivery, listeners),
)


def all_tools() -> dict[str, Tool[Any, Any]]:
    tools: list[Tool[Any, Any]] = [run_python, export_file, start_child_run]
    tools += (tool for skill in SKILLS.values() for tool in skill.tools)
    if repeated := [name for name, count in Counter(t.name for t in tools).items() if count > 1]:
        raise ValueError(f"two tools are named {repeated[0]}")
    return {tool.name: tool for tool in tools}


@asynccontextmanager
async def setup(runtime: Runtime) -> AsyncIterator[Orchestrator]:
    children.preload(__name__, lazily=True)
    settings = OrchestratorSettings()
    sandbox = Sandbox(settings)
    no_sandbox = await sandbox.why_unavailable()
    tools = all_tools()
    folders = SkillFolders(settings.home / settings.skills_folder, [*SKILLS, *tools, *OUTCOMES])
    folders.refresh()
    async with AsyncExitStack() as stack:
        if model := LanguageModel.if_set():
            stack.push_async_callback(model.close)
        runtime.spawn(office.watch_folders(runtime))
        yield Orchestrator(
            settings,
            SKILLS,
            tools=tools,
            unavailable={run_python.name: no_sandbox} if no_sandbox else {},
            model=model,
            mcp=McpConnections(settings, runtime.spawn),
            sandbox=sandbox,
            folders=folders,
        )


service = Service(
    ORCHESTRATOR,
    MigrationHistory(tables.metadata, Path(__file__).parent / "migrations"),
    features=[
        *(module.feature for module in CORE),
        *(feature for skill in SKILLS.values() for feature in skill.features),
    ],
    setup=setup,
    plugin_histories=[*filter(None, (skill.migration_history() for skill in SKILLS.values()))],
)
