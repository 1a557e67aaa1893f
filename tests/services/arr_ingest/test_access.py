import pytest

from tests.support.opera import DAY, export, row
from tests.support.waiting import eventually


def test_an_account_for_one_property_sees_nothing_of_another(stack, send, manager, hotel):
    job = send([row(CONFIRMATION_NO=hotel)])
    failed = send([row("x")])
    manager.client.arr.put_rules(hotel, "default_channel: Ours")
    own, other = stack.user(f"revenue:{hotel.lower()}"), stack.user("revenue:ELSEWHERE")
    day = f"/api/v1/arr/days/{hotel}/{DAY}"
    links = [
        day,
        f"{day}/versions",
        f"{day}/comparison?before=1",
        f"/api/v1/arr/days/{hotel}?from={DAY}&to={DAY}",
        f"/api/v1/arr/rules/{hotel}",
        f"/api/v1/arr/rules/{hotel}/versions",
        f"/api/v1/arr/jobs/{job['job_id']}",
        f"/api/v1/arr/jobs/{failed['job_id']}",
        job["days"][0]["report"]["download_url"],
        failed["exception_report"]["download_url"],
    ]

    assert {link: own.get(link).status_code for link in links} == dict.fromkeys(links, 200)
    assert {link: other.get(link).status_code for link in links} == dict.fromkeys(links, 404)
    for listing in ("/arr/jobs", "/arr/properties", f"/arr/reservations?number={hotel}"):
        assert own.http.get(listing).json()["items"]
        assert other.http.get(listing).json()["items"] == []
    for action in ("reprocess", "versions/1/restore"):
        assert other.http.post(f"/arr/days/{hotel}/{DAY}/{action}").status_code == 404
    assert other.http.delete(f"/arr/days/{hotel}/{DAY}").status_code == 404
    assert (
        other.http.post(f"/arr/rules/{hotel}/trial?business_date={DAY}", content="{}").status_code
        == 404
    )
    for property in (hotel, "default"):
        assert other.http.put(f"/arr/rules/{property}", content="{}").status_code == 403


def test_an_account_for_one_property_cannot_send_anothers_file(stack, send, hotel):
    rows, other = [row()], stack.user("revenue:ELSEWHERE")

    refused = send(rows, other)

    assert (refused["error"]["code"], refused["days"]) == ("property_forbidden", [])
    assert send(rows)["status"] == "completed"
    assert other.http.post("/arr/jobs", content=export(rows, hotel)).status_code == 403


def test_a_failed_file_of_two_hotels_shows_neither_the_others_booking(stack, send, hotel):
    other = f"{hotel}X"
    ours, theirs = stack.user(f"revenue:{hotel}"), stack.user(f"revenue:{other}")
    both, sender = stack.user(f"revenue:{hotel}", f"revenue:{other}"), stack.user("upload")

    send([row(), row("x", RESORT=other, CONFIRMATION_NO="B-77")], sender)

    def inbox(user):
        [notice] = eventually(lambda: list(user.client.inbox.notifications()))
        return "B-77" in notice.body, other in notice.body, notice.link is not None

    assert inbox(ours) == inbox(theirs) == (False, False, False)
    assert inbox(both) == inbox(sender) == (True, True, True)


def test_a_job_for_one_hotel_of_a_file_does_not_name_the_other(stack, send, hotel):
    job = send([row(), row(RESORT="THEIRS")], property=hotel)

    response = stack.user(f"revenue:{hotel}").http.get(f"/arr/jobs/{job['job_id']}")

    assert (response.json()["status"], "THEIRS" in response.text) == ("completed", False)


def test_one_hotels_manager_can_process_their_day_of_a_shared_file_again(stack, send, hotel):
    send([row(), row(RESORT=f"{hotel}X")])

    job = stack.user(f"revenue:{hotel}").client.arr.reprocess(hotel, DAY)

    assert [(day.property, day.current) for day in job.days] == [(hotel, True)]


def test_the_role_upload_sends_and_reads_nothing(stack, send, hotel):
    scheduler = stack.user("upload")

    job = send([row()], scheduler)

    assert (job["status"], job["days"][0]["report"]) == ("completed", None)
    assert scheduler.http.get(f"/arr/days/{hotel}/{DAY}").status_code == 403
    assert stack.user("upload").http.get(f"/arr/jobs/{job['job_id']}").status_code == 404


def test_an_account_without_a_role_sends_nothing(stack, hotel):
    assert stack.user().http.post("/arr/jobs", content=export([row()], hotel)).status_code == 403


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("PUT", "/rules/{}"),
        ("DELETE", "/days/{}/2026-03-05"),
        ("POST", "/days/{}/2026-03-05/versions/1/restore"),
    ],
)
def test_an_agents_key_does_nothing_risky(stack, manager, hotel, method, path):
    response = stack.agent_of(manager).http.request(
        method, "/arr" + path.format(hotel), content="{}"
    )
    assert (response.status_code, response.json()["code"]) == (403, "forbidden")
