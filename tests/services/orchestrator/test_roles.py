from uuid import uuid4

import lxml.html
import pytest

from counterfoil_contracts.download_gateway import NameTaken
from counterfoil_contracts.orchestrator.roles import RoleInUse
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from tests.support.console import signed_in

RULE = {"property": "A", "text": ""}


@pytest.fixture
def accounts(stack):
    return stack.admin.client.accounts


@pytest.fixture
def role(accounts):
    return accounts.create_role(f"r_{uuid4().hex[:8]}", "Buys things").name


def listed(accounts, name):
    return next((role for role in accounts.roles() if role.name == name), None)


def task(role):
    return {"name": "Orders", "cron": "0 0 1 1 *", "message": "Hello", "notify_role": role}


def test_a_created_role_is_listed_with_its_holders(stack, accounts, role):
    buyer = stack.user(role, "qa")

    found = listed(accounts, role)
    assert (found.source, found.description) == ("created", "Buys things")
    assert [holder.name for holder in found.holders.first] == [buyer.name]
    assert [account.id for account in accounts.all(role)] == [buyer.id]
    assert buyer.name in stack.run("roles", "list").stdout


def test_a_holder_of_two_properties_counts_once_for_revenue(stack, accounts):
    before = listed(accounts, "revenue").holders.count
    stack.user("revenue:A", "revenue:B")
    assert listed(accounts, "revenue").holders.count == before + 1


def test_a_misspelt_role_is_refused_with_the_known_ones_wherever_it_is_given(stack, role):
    http, wrong = stack.admin.http, role[:-1]
    for refused in (
        http.post("/accounts", json={"name": wrong, "roles": ["qa", wrong]}),
        http.patch(f"/accounts/{stack.user().id}", json={"roles": [wrong]}),
        http.put(f"/capabilities/{wrong}", json={"rule": RULE, "role": wrong}),
        http.patch("/capabilities/export_file", json={"role": wrong}),
        http.patch("/capabilities/export_file", json={"approver": wrong}),
        http.post("/tasks", json=task(wrong)),
    ):
        assert refused.status_code == 422
        assert f"no role {wrong}. The roles are admin," in refused.json()["detail"]
        assert role in refused.json()["detail"]


def test_a_role_is_removed_only_when_nobody_holds_it_and_nothing_names_it(stack, accounts, role):
    buyer = stack.user(role)
    made = stack.admin.http.post("/tasks", json=task(role)).json()
    with pytest.raises(RoleInUse, match=f"{buyer.name}.* in use by Orders"):
        accounts.remove_role(role)

    accounts.change(buyer.id, roles=[])
    stack.admin.http.delete(f"/tasks/{made['id']}")
    stack.run("roles", "remove", role)
    assert listed(accounts, role) is None


def test_a_role_that_approves_a_tool_is_in_use(stack, accounts, role):
    stack.admin.http.put(f"/capabilities/{role}", json={"rule": RULE}).raise_for_status()
    stack.sql("orchestrator", "UPDATE capabilities SET approver = name WHERE name = %s", role)
    with pytest.raises(RoleInUse, match=f"in use by {role}"):
        accounts.remove_role(role)
    stack.admin.client.capabilities.remove(role)


@pytest.mark.parametrize("kind", ["skill", "tool"])
def test_removing_the_settings_of_what_is_gone_frees_its_role(stack, accounts, role, kind):
    left = "INSERT INTO capabilities (name, kind, role) VALUES (%s, %s, %s)"
    stack.sql("orchestrator", left, f"gone-{role}", kind, role)
    with pytest.raises(RoleInUse, match=f"in use by gone-{role}"):
        accounts.remove_role(role)

    stack.admin.client.capabilities.remove(f"gone-{role}")
    accounts.remove_role(role)
    assert listed(accounts, role) is None


def test_the_settings_of_a_tool_that_is_here_are_not_removed(stack):
    stack.admin.client.capabilities.review("export_file", active=True)

    assert stack.admin.http.delete("/capabilities/export_file").status_code == 404


def test_a_built_in_role_can_be_neither_created_nor_removed(accounts):
    with pytest.raises(NameTaken):
        accounts.create_role("finance")
    with pytest.raises(NotFound):
        accounts.remove_role("finance")


@pytest.mark.parametrize("name", ["", "Buyers", "revenue:A", "a" * 41, "a\n"])
def test_a_new_roles_name_is_one_plain_word(accounts, name):
    with pytest.raises(InvalidRequest, match="lower-case letters"):
        accounts.create_role(name)


def test_an_account_keeps_a_role_that_nothing_declares_any_more(stack, accounts, role):
    buyer = stack.user(role)
    stack.sql("orchestrator", "DELETE FROM roles WHERE name = %s", role)

    assert listed(accounts, role).source == "left_over"
    assert set(accounts.change(buyer.id, roles=[role, "qa"]).roles) == {role, "qa"}
    with signed_in(stack.url, stack.admin) as browser:
        form = lxml.html.fromstring(browser.get(f"/console/accounts/{buyer.id}").text)
        assert set(form.xpath("//input[@name='roles'][@checked]/@value")) == {role, "qa"}
        assert role not in browser.get("/console/tasks").text
    with pytest.raises(InvalidRequest, match="no role"):
        stack.user(role)
    assert accounts.create_role(role).holders.count == 1
