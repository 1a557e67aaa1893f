import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.public_events import PublicEvent
from counterfoil_contracts.services import ORCHESTRATOR
from counterfoil_contracts.supervisor_router.lobs import OUTCOMES
from counterfoil_runtime import children
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.language_model import LanguageModel
from counterfoil_runtime.migrate import MigrationHistory
from counterfoil_runtime.runtime import Runtime
from counterfoil_runtime.service import Plugin, Service
from counterfoil_skills import Tool
from counterfoil_skills.events import public_events
from counterfoil_skills.loading import load_skills
from orchestrator import tables
from orchestrator.builtin_tools.export_file import export_file
from orchestrator.builtin_tools.run_python import run_python, with_packages
from orchestrator.builtin_tools.start_child_run import start_child_run
from orchestrator.calls import attestation
from orchestrator.executor import call_executor, run_executor, waiting
from orchestrator.handlers import (
    capabilities,
    capability_queries,
    chat_turns,
    confirmations,
    conversations,
    erasure,
    progress,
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
from orchestrator.registry.reserved import reserved_names
from orchestrator.sandbox.bubblewrap import Sandbox
from orchestrator.settings import OrchestratorSettings
from orchestrator.skill_folders.folders import SkillFolders
from orchestrator.state import Orchestrator
from orchestrator.webhooks import deliveries
from orchestrator.webhooks import handlers as webhook_handlers

log = logging.getLogger(__name__)

CORE = (
    *(runs, run_queries, conversations, revocation, erasure, retention),
    *(progress, chat_turns),
    *(tool_calls, confirmations, capabilities, capability_queries, office, roles),
    *(run_executor, call_executor, waiting, attestation),
    *(task_handlers, triggers, inbox_handlers, delivery, listeners),
    *(webhook_handlers, deliveries),
)
CORE_FEATURES = Feature(module.feature for module in CORE)
BUILT_IN_TOOLS: tuple[Tool[Any, Any], ...] = (run_python, export_file, start_child_run)
LOADED = load_skills(reserved_names(BUILT_IN_TOOLS, CORE_FEATURES))
SKILLS = LOADED.skills


def all_tools() -> dict[str, Tool[Any, Any]]:
    own = (tool for skill in SKILLS.values() for tool in skill.tools)
    return {tool.name: tool for tool in (*BUILT_IN_TOOLS, *own)}


def all_events() -> dict[str, type[PublicEvent]]:
    return public_events(event for skill in SKILLS.values() for event in skill.events)


def withdraw_failed_skills(runtime: Runtime) -> None:
    for name, cause in runtime.failed_plugins.items():
        LOADED.withdraw(name, Text("Its migrations failed. {cause}", cause=cause))
    for failed in LOADED.failed:
        log.error("the skill %s of %s did not load: %s", failed.name, failed.source, failed.cause)


def event_fan_out() -> Feature:
    feature = Feature()
    for event in all_events().values():
        feature.on(event)(deliveries.queue)
        feature.on(event)(triggers.queue)
    return feature


@asynccontextmanager
async def setup(runtime: Runtime) -> AsyncIterator[Orchestrator]:
    children.preload(__name__, lazily=True)
    withdraw_failed_skills(runtime)
    settings = OrchestratorSettings()
    sandbox = Sandbox(settings)
    no_sandbox = await sandbox.why_unavailable()
    tools = all_tools() | {run_python.name: with_packages(settings.sandbox_packages)}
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
            events=all_events(),
            unavailable={run_python.name: no_sandbox} if no_sandbox else {},
            model=model,
            mcp=McpConnections(settings, runtime.spawn),
            sandbox=sandbox,
            folders=folders,
            failed_skills=LOADED.failed,
        )


service = Service(
    ORCHESTRATOR,
    MigrationHistory(tables.metadata, Path(__file__).parent / "migrations"),
    features=[CORE_FEATURES, event_fan_out()],
    setup=setup,
    plugins=[Plugin(s.name, s.migration_history(), s.features) for s in SKILLS.values()],
)
