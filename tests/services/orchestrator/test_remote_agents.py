"""The example agent, which is built on the official A2A SDK, run as its docstring says."""

import subprocess
import sys
from pathlib import Path

import pytest

from counterfoil.stack.ports import reserve
from tests.support.waiting import answers, eventually

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def agent(stack, hotel, tmp_path):
    port = reserve(stack.home, "wake-up agent")
    cards = tmp_path / "desk.yaml"
    cards.write_text((EXAMPLES / "desk.yaml").read_text().replace("9100", str(port)))

    with subprocess.Popen([sys.executable, EXAMPLES / "wake_up_agent.py", str(port)]) as process:
        try:
            stack.run("lob", "put", hotel, "--agents", cards)
            eventually(lambda: answers(f"http://127.0.0.1:{port}/.well-known/agent-card.json"))
            yield process
        finally:
            process.kill()


def test_an_agent_holds_a_conversation_and_its_death_degrades_the_answer(stack, hotel, agent):
    assistant = stack.user().client.assistant

    first = assistant.ask("I need a wake-up call", context={"lob": hotel})
    other = assistant.ask("Wake room 210 at 7:00", context={"lob": hotel})
    later = [
        assistant.ask(m, conversation_id=first.conversation_id) for m in ("room 412", "at 6:30")
    ]

    assert [(run.status, run.result.answer) for run in (first, other, *later)] == [
        ("blocked", "For which room?"),
        ("succeeded", "Noted: wake room 210 at 7:00."),
        ("blocked", "At what time? For example: 6:30."),
        ("succeeded", "Noted: wake room 412 at 6:30."),
    ]
    assert later[-1].selected_agent == "wake_up"
    assert assistant.run(first.run_id).tool_calls[0].tool_type == "a2a"

    agent.kill()
    agent.wait()
    run = assistant.ask("I need a wake-up call", context={"lob": hotel})
    assert (run.status, run.result.degraded) == ("failed", True)


@pytest.mark.long
def test_a_task_hands_its_message_to_a_lob_with_its_events_fields(stack, hotel, agent, create_task):
    user = stack.user()
    message = "Wake room 20{event.revision} at 7:00"
    task = create_task(user, event="file.committed", lob=hotel, message=message)

    user.client.files.save_html("<p>Arrivals</p>", "arrivals.html")

    answer = eventually(
        lambda: (last := user.client.tasks.get(task.id).last_result) and last.answer
    )
    assert answer == "Noted: wake room 201 at 7:00."
