from tests.support.console import signed_in
from tests.support.runs import Till


def test_a_server_is_added_given_examples_and_an_approver_and_removed(stack):
    registry = stack.admin.client.capabilities
    with Till() as till, signed_in(stack.url, stack.user("admin")) as browser:
        server = {"name": till.name, "address": till.url, "secrets": "X-Key=tests"}
        server["examples"] = "Buy stamps\r\n\r\n买邮票"
        added = browser.post("/console/capabilities/servers", data=server, follow_redirects=True)
        again = browser.post("/console/capabilities/servers", data=server)
        settings = {"name": till.pay, "approver": "finance", "examples": "Pay the courier"}
        browser.post("/console/capabilities/settings", data=settings)
        held, tool = registry.get(till.name), registry.get(till.pay)
        browser.post("/console/capabilities/settings", data=settings | {"approver": ""})
        cleared = registry.get(till.pay)
        browser.post("/console/capabilities/remove", data={"name": till.name})

    assert (till.pay in added.text, again.status_code) == (True, 422)
    assert (held.examples, held.mcp_server.secrets) == (
        ("Buy stamps", "买邮票"),
        {"X-Key": "tests"},
    )
    assert (tool.approver, tool.examples, cleared.approver) == (
        "finance",
        ("Pay the courier",),
        None,
    )
    assert till.name not in [each.name for each in registry.all()]


def test_saving_a_server_for_everyone_takes_its_role_away_and_leaves_it_off(stack):
    registry = stack.admin.client.capabilities
    with Till() as till, signed_in(stack.url, stack.user("admin")) as browser:
        till.register(stack, role="finance", active=False)
        form = {"name": till.name, "address": till.url, "exists": True, "role": "", "active": False}
        browser.post("/console/capabilities/servers", data=form)
        saved = registry.get(till.name)
        registry.remove(till.name)

    assert (saved.role, saved.active) == (None, False)
