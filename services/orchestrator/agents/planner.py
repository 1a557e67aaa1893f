"""Decides which agent gets a run and which tools it would need. Planning calls no tool."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.runs import Parse, RouteRecord
from counterfoil_contracts.orchestrator.tasks import StandingTask
from counterfoil_contracts.refusals import NotFound
from counterfoil_skills import Reply, Tool
from counterfoil_text.cues import asks_for_file
from orchestrator.agents import clarification, remote
from orchestrator.agents.forms import chat as forms
from orchestrator.agents.model.answer import ModelAgent
from orchestrator.agents.routing import RoutedMessage, route_again, route_message
from orchestrator.agents.skill_parsers import request_for
from orchestrator.calls.turn import RecordedTurn
from orchestrator.records.checkpoints import Checkpoint
from orchestrator.records.history import ConversationHistory
from orchestrator.registry.office import OFFICE
from orchestrator.tables import standing_tasks

USER_AGENT, HERMES = "user_agent", "hermes"


@dataclass(frozen=True)
class RunPlan:
    agent: str
    parse: Parse
    route: RouteRecord
    answer: Callable[[RecordedTurn], Awaitable[Reply]]
    skill: str | None = None
    tools: tuple[Tool[Any, Any] | str, ...] = ()
    """The agent is called only if the account may call each of these."""
    memory_key: str | None = None
    wants_file: bool = False
    degraded: bool = False
    checkpoint: Checkpoint = field(default_factory=Checkpoint)

    async def check_permissions(self, turn: RecordedTurn) -> None:
        for tool in self.tools:
            await turn.allow(tool)
        if self.skill:
            turn.offers.require(self.skill)


async def plan_run(turn: RecordedTurn, history: ConversationHistory) -> RunPlan:
    turn.require_enabled()  # it may have been disabled while the run was queued
    run = turn.record
    agent = USER_AGENT if run.source == "user_message" else HERMES
    if run.context.steps:
        route = RouteRecord(reason=Text("The caller named the tools to call."))
        tools = tuple(step.tool for step in run.context.steps)
        return RunPlan(
            agent, Parse(scenario=None, intent="operate"), route, _follow_steps, tools=tools
        )
    kept = run.checkpoint or await _first_checkpoint(turn, history)
    if kept.routine:
        return replace(_routine_plan(turn, kept.routine), checkpoint=kept)
    turn.request = replace(turn.request, message=kept.message or run.message)
    if kept.route:
        routing = await route_again(turn, history, kept.route)
    else:
        routing = await route_message(turn, history)
    if routing.scenario and not routing.skill:
        plan = _remote_plan(routing, history)
    else:
        plan = _office_plan(agent, turn, routing, history)
    return replace(plan, checkpoint=kept.model_copy(update={"route": routing.kept()}))


async def _first_checkpoint(turn: RecordedTurn, history: ConversationHistory) -> Checkpoint:
    run = turn.record
    if run.task_id is None:
        return Checkpoint(memories=history.memories)
    wanted = standing_tasks.select().filter_by(id=run.task_id)
    if (task := await turn.reads.first(StandingTask, wanted)) is None:
        raise NotFound(Text("The task was deleted before it ran."))
    return Checkpoint(routine=task.routine, message=run.message or task.message)


def _office_plan(
    agent: str, turn: RecordedTurn, routing: RoutedMessage, history: ConversationHistory
) -> RunPlan:
    skill, parsed = routing.skill, routing.parsed
    answer: Callable[[RecordedTurn], Awaitable[Reply]] = partial(clarification.ask_back, routing)
    if skill and skill.chat:
        turn.request = request_for(skill, turn.request, history)
        answer = partial(skill.chat.answer, parsed)
    elif isinstance(parsed, forms.FormRequest):
        answer = partial(forms.answer, parsed)
    wants_file = parsed.wants_file
    if turn.state.model and routing.for_model:
        wants_file = wants_file or asks_for_file(turn.request.message)
        owes_file = wants_file and not parsed.missing_slots  # otherwise it must ask first
        answer = ModelAgent(history, skill, parsed.needs, owes_file, answer).answer
    return RunPlan(
        agent,
        routing.parse(),
        routing.route(),
        answer,
        skill=routing.scenario,
        tools=parsed.needs,
        memory_key=routing.scenario,
        wants_file=wants_file,
        degraded=routing.degraded,
    )


def _remote_plan(routing: RoutedMessage, history: ConversationHistory) -> RunPlan:
    assert routing.scenario
    url = routing.kept().url
    tool = remote.tool_for(routing.lob, routing.scenario, url)
    answer = partial(remote.hand_over, tool, url, history.memories.get(tool.name, {}))
    return RunPlan(
        routing.scenario,
        routing.parse(),
        routing.route(),
        answer,
        tools=(tool,),
        memory_key=tool.name,
    )


def _routine_plan(turn: RecordedTurn, name: str) -> RunPlan:
    if (found := turn.state.routine(name)) is None:
        raise NotFound(Text("No installed skill has the routine {name}.", name=name))
    skill, routine = found
    route = RouteRecord(
        lob=OFFICE, chosen=skill.name, reason=Text("The task names {name}.", name=name)
    )
    parse = Parse(scenario=skill.name, intent=routine.intent)
    return RunPlan(HERMES, parse, route, routine.run, skill.name, (routine.needs,))


async def _follow_steps(turn: RecordedTurn) -> Reply:
    for step in turn.record.context.steps:
        output = await turn.call(step.tool, step.arguments)
    tool: Tool[Any, Any] = await turn.allow(step.tool)
    return tool.reply_to(output)
