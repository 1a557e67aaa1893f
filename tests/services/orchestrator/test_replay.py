from uuid import uuid4

import pytest

from counterfoil_contracts.orchestrator.calls import Interrupted
from orchestrator.builtin_tools.export_file import export_file
from orchestrator.calls.replay import Replay
from orchestrator.records.run_rows import CallRow


def page(name, html):
    return export_file.read_arguments({"fileName": name, "html": html})


@pytest.fixture
def exported():
    return CallRow.model_construct(
        id=uuid4(),
        confirmation_id=None,
        tool_name="export_file",
        permission_level="draft_write",
        request_json=page("March.html", "<p>ARR 70.65</p>").model_dump(mode="json"),
    )


def test_a_skills_page_that_a_new_release_renders_differently_is_not_saved_twice(exported):
    again = page("March.html", "<p>\nARR 70.65\n</p>")

    assert Replay([exported]).take(export_file, again, by_model=False) is exported


@pytest.mark.parametrize(("name", "by_model"), [("March.html", True), ("April.html", False)])
def test_a_models_other_page_and_another_file_are_not_taken_for_it(exported, name, by_model):
    replay = Replay([exported])

    assert replay.take(export_file, page(name, "<p>ARR 80.00</p>"), by_model=by_model) is None
    with pytest.raises(Interrupted):
        replay.refuse_a_possible_repeat(export_file.name)
