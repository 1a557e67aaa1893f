from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from counterfoil_contracts.refusals import TooManyRequests
from download_gateway.http.rate_limit import RateLimit

NOON = datetime(2026, 3, 5, 12, tzinfo=UTC)


def test_a_minutes_requests_may_come_at_once_and_the_next_when_it_is_told_to():
    limit, account = RateLimit(per_minute=6), uuid4()
    for _ in range(6):
        limit.admit(account, NOON)

    with pytest.raises(TooManyRequests) as refused:
        limit.admit(account, NOON)

    assert refused.value.members == {"retry_after": 10}
    limit.admit(account, NOON + timedelta(seconds=10))
    with pytest.raises(TooManyRequests):
        limit.admit(account, NOON + timedelta(seconds=19))


@pytest.mark.long
def test_one_account_is_slowed_with_all_its_keys_and_no_other_is(stack):
    busy, other = stack.user(), stack.user()
    agent = stack.agent_of(busy)

    with stack.restarted_with("download-gateway", REQUESTS_PER_MINUTE=2):
        answers = [user.http.get("/artifacts") for user in (busy, agent, busy, other)]

    assert [answer.status_code for answer in answers] == [200, 200, 429, 200]
    assert answers[2].json()["code"] == "too_many_requests"
    assert 0 < int(answers[2].headers["retry-after"]) <= 30
