import json

import pytest

from tests.support.opera import export, row


@pytest.mark.long
def test_a_clerk_asks_follows_up_and_confirms(stack, hotel):
    clerk = stack.user(f"revenue:{hotel}")
    clerk.http.post("/arr/jobs", params={"wait": 60}, content=export([row("250")], hotel))

    def run(*arguments, **options):
        return stack.run(*arguments, key=clerk.key, check=False, **options)

    asked = run("ask", "What was the ARR?")
    assert (asked.returncode, "For which day" in asked.stdout) == (3, True)
    assert "ARR 250.00 CNY" in run("ask", "-c", "5", "March", "2026").stdout

    waiting = json.loads(
        run("ask", "-", "--json", input="Put these live:\nrate_codes: [BAR]").stdout
    )
    approved = run("confirmations", "approve", waiting["confirmation"]["id"])
    assert (approved.returncode, "Version 1" in approved.stdout) == (0, True)
    assert "put_rule_set" in run("runs", "show", waiting["run_id"]).stdout


def test_a_wrong_option_is_named(stack):
    refused = stack.run("tasks", "create", "brief", "--routine", "channel_brief", check=False)

    assert (refused.returncode, refused.stderr.strip()) == (1, "give either cron or event")
