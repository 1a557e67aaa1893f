import pytest

from counterfoil_contracts.orchestrator.tasks import TaskPlan
from tests.support.programs import needed
from tests.support.runs import Till


@pytest.fixture
def till(stack):
    with Till() as till:
        yield till
    stack.admin.http.delete(f"/capabilities/{till.name}")


@pytest.fixture
def sandbox():
    needed("bwrap")


@pytest.fixture
def create_task(stack):
    tasks, made = stack.admin.client.tasks, []

    def create(user, **plan):
        made.append(tasks.create(TaskPlan(name="A task", account_id=user.id, **plan)))
        return made[-1]

    yield create
    for task in made:
        tasks.delete(task.id)
