"""Which agent gets a run, and what it would do. Choosing calls nothing."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from counterfoil_contracts.orchestrator.runs import Parse, RouteRecord
from counterfoil_contracts.orchestrator.tasks import StandingTask
from counterfoil_contracts.refusals import Forbidden, NotFound
from counterfoil_text.cues import asks_for_file
from orchestrator.agents import model_loop, questions, remote
from orchestrator.phrases import say
from orchestrator.registry.office import OFFICE
from orchestrator.runs.closing import told
from orchestrator.runs.history import History
from orchestrator.runs.turn import Turn
from orchestrator.runs.understanding import Understanding, request_for, understand
from orchestrator.tables import standing_tasks
from orchestrator.tool import Reply, Tool

USER_AGENT, HERMES = "user_agent", "hermes"


@dataclass(frozen=True)
class Plan:
    agent: str
    parse: Parse
    route: RouteRecord
    answer: Callable[[Turn], Awaitable[Reply]]
    skill: str | None = None
    tools: tuple[Tool[Any, Any] | str, ...] = ()
    """What would run. Unless the account may call each, no agent is called."""
    memory_key: str | None = None
    wants_file: bool = False
    degraded: bool = False

    async def judge(self, turn: Turn) -> None:
        for tool in self.tools:
            await turn.allow(tool)
        if self.skill:
            turn.offers.require(self.skill, turn.language)


async def choose(turn: Turn, history: History) -> Plan:
    if turn.account.disabled_at:  # since the run was queued
        raise Forbidden(say("account_disabled", turn.language))
    run = turn.run
    agent = USER_AGENT if run.source == "user_message" else HERMES
    if run.context.steps:
        route = RouteRecord(reason="The caller named the tools to call.")
        tools = tuple(step.tool for step in run.context.steps)
        return Plan(
            agent, Parse(scenario=None, intent="operate"), route, _follow_steps, tools=tools
        )
    if run.task_id:
        wanted = standing_tasks.select().filter_by(id=run.task_id)
        if (task := await turn.reads.first(StandingTask, wanted)) is None:
            raise NotFound("The task was deleted before it ran.")
        if task.routine:
            return _routine(turn, task.routine)
        turn.request = replace(turn.request, message=run.message or task.message)
    found = await understand(turn, history)
    if found.scenario and not found.skill:
        return _remote(found, history)
    return _own(agent, turn, found, history)


def _own(agent: str, turn: Turn, found: Understanding, history: History) -> Plan:
    skill, reading = found.skill, found.reading
    answer: Callable[[Turn], Awaitable[Reply]] = partial(questions.ask_back, found)
    if skill:
        turn.request = request_for(skill, turn.request, history)
        answer = partial(skill.answer, reading)
    wants_file = reading.wants_file
    if turn.state.model and found.lob == OFFICE and (reading.for_model or not skill):
        wants_file = wants_file or asks_for_file(turn.request.message)
        owes_file = wants_file and not reading.missing_slots  # or else a question is due
        answer = partial(model_loop.answer, history, answer, owes_file)
    return Plan(
        agent,
        found.parse(),
        found.route(),
        answer,
        skill=found.scenario,
        tools=(*reading.also_needs, *([reading.tool] if reading.tool else [])),
        memory_key=found.scenario,
        wants_file=wants_file,
        degraded=found.degraded,
    )


def _remote(found: Understanding, history: History) -> Plan:
    assert found.decision
    assert found.scenario
    tool = remote.tool_for(found.lob, found.scenario, found.decision.agent_url)
    answer = partial(remote.hand_over, tool, history.memories.get(tool.name, {}))
    return Plan(
        found.scenario, found.parse(), found.route(), answer, tools=(tool,), memory_key=tool.name
    )


def _routine(turn: Turn, name: str) -> Plan:
    if (found := turn.state.routine(name)) is None:
        raise NotFound(f"No installed skill has the routine {name}.")
    skill, routine = found
    route = RouteRecord(lob=OFFICE, chosen=skill.name, reason=f"The task names {name}.")
    parse = Parse(scenario=skill.name, intent=routine.intent)
    return Plan(HERMES, parse, route, routine.run, skill.name, (routine.tool,))


async def _follow_steps(turn: Turn) -> Reply:
    for step in turn.run.context.steps:
        output = await turn.call_named(step.tool, step.arguments)
    return told(await turn.allow(step.tool), output, turn.language)
