"""A skill from another package, in the harness and in a running orchestrator."""

import shutil
from pathlib import Path

import pytest

from counterfoil.stack.postgres import Postgres
from counterfoil_contracts.orchestrator.tasks import TaskPlan
from counterfoil_contracts.refusals import NotFound
from counterfoil_skills.testing import SkillHarness
from tests.skills.parcels.skill import Parcel, ParcelReleased, skill
from tests.support.packages import declare_skill
from tests.support.published import published
from tests.support.stack import Stack
from tests.support.waiting import eventually
from tests.support.webhooks import subscribed


async def test_the_harness_migrates_the_skills_tables_and_commits_with_its_events(stack):
    url = Postgres(stack.home, []).url_for("orchestrator")
    try:
        async with SkillHarness(skill, roles=["upload"], database_url=url) as harness:
            assert await harness.send("What time is it?") is None
            assert (await harness.send("Log parcel A1", shelf=3)).answer == "A1 is on shelf 3."
            assert (await harness.send("Release parcel B2")).status == "blocked"
            with pytest.raises(NotFound):
                await harness.confirm()
            await harness.send("Release parcel A1")
            await harness.confirm()

            assert await harness.call("list_parcels") == [Parcel(code="A1", released_by="tester")]
            assert harness.events == [ParcelReleased(code="A1")]
            assert harness.files[(await harness.call("export_parcels")).artifact_id] == b"A1"
    finally:
        stack.sql("orchestrator", "DROP TABLE IF EXISTS parcels, skill_parcels_version")


def install(folder):
    shutil.copytree(Path(__file__).with_name("parcels"), folder / "parcels")
    (folder / "parcels/__init__.py").touch()
    declare_skill(folder, "parcels")


@pytest.mark.long
def test_an_installed_skill_brings_its_table_tools_event_and_translations(tmp_path):
    install(tmp_path / "site")
    with (
        Stack(tmp_path / "home", PYTHONPATH=str(tmp_path / "site")) as stack,
        subscribed(stack, "parcel.released") as receiver,
    ):
        clerk = stack.user("upload")
        listing = {"tool": "list_parcels"}
        plan = TaskPlan(name="A", event="parcel.released", steps=[listing], account_id=clerk.id)
        stack.admin.client.tasks.create(plan)
        assistant = clerk.client.assistant

        logged = assistant.ask("Log parcel A1", context={"shelf": 3})
        assert logged.result.answer == "A1 is on shelf 3."
        assert stack.user().client.assistant.ask("Log parcel A2").permission_level == "forbidden"
        wrong = {"message": "Log parcel A2", "context_json": {"shelf": "top"}}
        refused = clerk.http.post("/orchestrator/run", json=wrong)
        assert (refused.status_code, "context_json.shelf" in refused.text) == (422, True)

        waiting = assistant.ask("Release parcel A1").confirmation
        assert stack.sql("orchestrator", "SELECT released_by FROM parcels") == [(None,)]
        assistant.decide(waiting.id, "approve")
        assert stack.sql("orchestrator", "SELECT released_by FROM parcels") == [(clerk.name,)]

        missing = clerk.http.post(
            "/tools/release_parcel/calls", json={"code": "B2"}, headers={"Accept-Language": "zh"}
        )
        assert missing.json()["detail"] == "没有包裹 B2。"
        assert published(stack, ParcelReleased) == [ParcelReleased(code="A1")]
        assert [event["data"] for event in eventually(receiver.taken)] == [{"code": "A1"}]
        told = clerk.client.inbox.notifications
        eventually(lambda: {each.kind for each in told()} >= {"parcel", "task_result"})

        [file] = assistant.ask("", context={"steps": [{"tool": "export_parcels"}]}).result.files
        assert clerk.get(file.download_url).text == "A1"
