from datetime import timedelta
from uuid import uuid4

import pytest

from tests.support import opera
from tests.support.history_forecast import export, night, put_profile
from tests.support.opera import DAY

NEXT = DAY + timedelta(1)


def unique(occupied=60, history=True):
    """Bytes that no other test sends."""
    rows = [night(DAY if history else NEXT, occupied, NOTE=uuid4())]
    return export(rows, []) if history else export([], rows)


@pytest.fixture
def profile(manager, hotel):
    put_profile(manager, hotel)


@pytest.fixture
def occupied(manager, hotel):
    """What the figures say of the two nights."""

    def occupied(property=hotel):
        query = {"property": property, "metric": "rooms_occupied", "from": DAY, "to": NEXT}
        figures = manager.http.get("/arr/figures", params=query).raise_for_status().json()
        return sum(total["rooms_occupied"] or 0 for total in figures["totals"])

    return occupied


def workbook_of(user, job):
    return user.http.get(job["snapshot"]["report"]["download_url"].removeprefix("/api/v1"))


def is_stored(stack, job):
    [(key,)] = stack.sql(
        "arr-ingest", "SELECT key FROM sources WHERE sha256 = %s", job["source_sha256"]
    )
    return key is not None


def test_a_file_fails_until_it_has_a_property_with_a_profile(send, manager, hotel, occupied):
    content = unique()

    nameless = send(content, property="", as_of="")
    unknown = send(content, property=hotel)
    put_profile(manager, hotel)
    assert list(manager.client.snapshots.list(hotel)) == []
    job = send(content, property=hotel)

    assert (nameless["error"]["code"], nameless["report"]) == ("property_not_stated", job["report"])
    assert f"PUT /api/v1/arr/properties/{hotel}" in unknown["error"]["detail"]
    assert (job["status"], job["report"]) == ("completed", "history_forecast")
    assert (job["snapshot"]["as_of"], occupied()) == (str(NEXT), 60)
    assert workbook_of(manager, job).content.startswith(b"PK")


def test_an_empty_figure_is_warned_of_only_where_it_is_asked_for(send, manager, hotel, profile):
    send(export([night(DAY, GRP_DEDUCT_ROOMS=""), night(NEXT, GRP_DEDUCT_ROOMS=4)]), property=hotel)

    def figures(metric):
        query = {"property": hotel, "metric": metric, "from": DAY, "to": NEXT, "by": "day"}
        result = manager.http.get("/arr/figures", params=query).json()
        return [row[metric] for row in result["rows"]], [w["code"] for w in result["warnings"]]

    assert figures("group_rooms") == ([None, 4], ["empty_figures"])
    assert figures("adr") == (["100.00", "100.00"], [])


def test_a_job_is_identified_by_its_as_of_and_not_by_the_rules(send, arr, hotel, profile):
    content = unique(history=False)
    first = send(content, property=hotel, as_of=DAY)

    arr.put_rules(hotel, "default_channel: Changed")

    assert send(content, property=hotel, as_of=DAY)["job_id"] == first["job_id"]
    assert send(content, property=hotel, as_of=NEXT)["snapshot"]["as_of"] == str(NEXT)


def test_a_file_sent_again_does_not_undo_its_correction(send, manager, hotel, profile, occupied):
    wrong = unique(10)
    send(wrong, property=hotel)
    send(unique(20), property=hotel)

    again = send(wrong, property=hotel)
    assert (opera.notices_of(again), occupied()) == ({"not_current": [f"{hotel} {NEXT} v1"]}, 20)

    snapshots = manager.client.snapshots
    snapshots.restore(hotel, NEXT, 1)
    assert [(s.version_no, s.current) for s in snapshots.list(hotel)] == [(2, False), (1, True)]
    assert (snapshots.get(hotel, NEXT).total.rooms_occupied, occupied()) == (10, 10)


@pytest.mark.long
def test_two_files_of_one_day_both_count_for_their_own_nights(
    send, manager, hotel, profile, occupied
):
    send(unique(10), property=hotel)
    send(unique(25, history=False), property=hotel, as_of=NEXT)

    assert ([s.current for s in manager.client.snapshots.list(hotel)], occupied()) == (
        [True] * 2,
        35,
    )


@pytest.mark.long
def test_the_file_accepted_last_wins_even_if_it_finishes_first(
    stack, send, arr, hotel, profile, occupied
):
    slow = send(unique(10), property=hotel)
    cut_short = '{"code": "attempts_exhausted", "detail": "An outage"}'
    for undo in (
        "DELETE FROM nights WHERE snapshot_id IN (SELECT id FROM snapshots WHERE job_id = %s)",
        "DELETE FROM snapshots WHERE job_id = %s",
        f"UPDATE jobs SET status = 'failed', error = '{cut_short}' WHERE id = %s",
    ):
        stack.sql("arr-ingest", f"{undo} RETURNING 1", slow["job_id"])
    send(unique(20), property=hotel)

    late = arr.retry(slow["job_id"]).snapshot

    assert (late.version_no, late.current, occupied()) == (2, False, 20)


def test_erasing_takes_the_nights_the_file_and_the_workbook(
    stack, send, manager, hotel, profile, occupied
):
    kept, content = send(unique(10), property=hotel), unique(20)
    job = send(content, property=hotel)

    manager.client.snapshots.erase(hotel, NEXT, version_no=2)

    assert (occupied(), is_stored(stack, kept), is_stored(stack, job)) == (10, True, False)
    assert workbook_of(manager, job).status_code == 410
    assert manager.client.arr.job(job["job_id"]).notices[0].code == "snapshot_erased"
    assert (send(content, property=hotel)["snapshot"]["version_no"], occupied()) == (3, 20)


@pytest.mark.long
def test_erasing_leaves_another_hotels_snapshot_of_the_same_bytes(
    stack, send, manager, hotel, profile, occupied
):
    put_profile(manager, other := f"{hotel}2")
    content = unique()
    job = send(content, property=hotel)
    send(content, property=other)

    manager.client.snapshots.erase(hotel, NEXT)
    assert (occupied(), occupied(other), is_stored(stack, job)) == (0, 60, True)

    manager.client.snapshots.erase(other, NEXT)
    assert not is_stored(stack, job)


@pytest.mark.long
def test_erasing_a_day_of_arrivals_leaves_these_files_alone(
    stack, send, arr, hotel, profile, occupied
):
    whole, cut = send(unique(), property=hotel), send(unique()[:-30], property=hotel)
    send([opera.row(arrival=NEXT)])

    arr.erase(hotel, NEXT)

    assert (cut["error"]["code"], cut["report"]) == ("broken_xml", "history_forecast")
    assert (is_stored(stack, whole), is_stored(stack, cut), occupied()) == (True, True, 60)


def test_snapshots_need_the_hotels_role(stack, send, hotel, profile):
    uploader, stranger = stack.user("upload"), stack.user(f"revenue:X{hotel}")
    job = send(unique(), uploader, property=hotel)
    path = f"/arr/snapshots/{hotel}/{NEXT}"
    requests = [
        ("GET", f"/arr/snapshots/{hotel}"),
        ("GET", path),
        ("POST", f"{path}/versions/1/restore"),
        ("DELETE", path),
    ]

    def answers(user):
        return [user.http.request(*request).status_code for request in requests]

    assert (job["status"], job["snapshot"]["report"]) == ("completed", None)
    assert (answers(uploader), answers(stranger)) == ([403] * 4, [404] * 4)
    assert answers(stack.agent_of(stack.user(f"revenue:{hotel}"))) == [200, 200, 403, 403]
    assert stranger.http.get(f"/arr/jobs/{job['job_id']}").status_code == 404
    assert stranger.http.post(f"/arr/jobs?property={hotel}", content=unique()).status_code == 403


def test_an_agent_is_not_given_this_report(manager, hotel):
    refusal = manager.http.post(f"/arr/jobs?property={hotel}&executor=agent", content=unique())

    assert "An agent processes only arrivals" in refusal.json()["detail"]


@pytest.mark.long
def test_the_commands_send_list_and_erase(stack, manager, hotel, profile, tmp_path):
    files = [tmp_path / "good.xml", tmp_path / "cut.xml"]
    for file, content in zip(files, (unique(history=False), unique()[:-30]), strict=True):
        file.write_bytes(content)

    def run(*arguments):
        return stack.run(*arguments, key=manager.key, check=False)

    both = run("ingest", *files, "--property", hotel, "--as-of", DAY)
    assert (both.returncode, "truncated" in both.stderr) == (1, True)
    assert "60.00" in run("ingest", files[0], "--property", hotel, "--as-of", DAY).stdout
    assert str(DAY) in run("snapshots", "list", hotel).stdout
    assert run("snapshots", "erase", hotel, DAY, "--yes").returncode == 0
    assert "no snapshot" in run("snapshots", "show", hotel, DAY).stderr
