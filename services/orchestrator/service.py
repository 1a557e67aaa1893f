from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from counterfoil_contracts.services import ORCHESTRATOR
from counterfoil_runtime import children
from counterfoil_runtime.language_model import LanguageModel
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.service import Service
from orchestrator import tables
from orchestrator.calls import attesting, confirmations, direct, performing
from orchestrator.hermes import firing, tasks
from orchestrator.inbox import events, sending
from orchestrator.inbox import reading as inbox
from orchestrator.registry import keeping, office
from orchestrator.registry.mcp_connections import McpConnections
from orchestrator.runs import (
    conducting,
    conversations,
    erasing,
    forgetting,
    parsing,
    reading,
    revoking,
    starting,
)
from orchestrator.settings import OrchestratorSettings
from orchestrator.skill import installed_skills
from orchestrator.state import Orchestrator
from orchestrator.tool import Tool
from orchestrator.workspace import files
from orchestrator.workspace.child import start_child_run
from orchestrator.workspace.export import export_file
from orchestrator.workspace.python import run_python
from orchestrator.workspace.sandbox import Sandbox

SKILLS = installed_skills()
CORE = (
    *(starting, conducting, reading, parsing, conversations, revoking, erasing, forgetting),
    *(direct, confirmations, performing, attesting, keeping, files),
    *(tasks, firing, sending, inbox, events),
)


@asynccontextmanager
async def setup(runtime: Runtime) -> AsyncIterator[Orchestrator]:
    children.preload(__name__, lazily=True)
    settings = OrchestratorSettings()
    tools: list[Tool[Any, Any]] = [run_python, export_file, start_child_run]
    tools += (tool for skill in SKILLS.values() for tool in skill.tools)
    sandbox = Sandbox(settings)
    no_sandbox = await sandbox.why_unavailable()
    async with AsyncExitStack() as stack:
        if model := LanguageModel.if_set():
            stack.push_async_callback(model.close)
        runtime.spawn(office.ship(runtime, office.shipped(SKILLS.values())))
        yield Orchestrator(
            settings,
            SKILLS,
            tools={tool.name: tool for tool in tools},
            unavailable={run_python.name: no_sandbox} if no_sandbox else {},
            model=model,
            mcp=McpConnections(settings.secrets, runtime.spawn),
            sandbox=sandbox,
        )


service = Service(
    ORCHESTRATOR,
    MigrationHistory(tables.metadata, Path(__file__).parent / "migrations"),
    features=[
        *(module.feature for module in CORE),
        *(feature for skill in SKILLS.values() for feature in skill.features),
    ],
    setup=setup,
)
