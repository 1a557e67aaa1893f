"""Leaves the wrong state that the release's faults allowed, and that an upgrade has to mend."""

from types import SimpleNamespace

from tests.support.opera import export, row
from tests.support.waiting import eventually
from tests.upgrade.stored import claim_with_receipt, march, share


def leave(api):
    api.new_account("claimant")
    api.new_account("auditor", "finance")
    api.new_account("bay", "revenue:BAY")
    return SimpleNamespace(
        double_share=_share_twice_and_revoke_once(api),
        closed_receipts=[
            _still_open(api, _returned(api, "60.00")[1]),
            _withdraw_after_a_return(api),
            _detach_after_a_return(api),
        ],
        run_for_another=_act_for_another(api),
        claim_with_no_rate=_leave_out_a_rate(api["claimant"]),
        three_days=_leave_days(api["bay"]),
        foreign_booking=_fail_a_file_of_two_hotels(api),
    )


def _fail_a_file_of_two_hotels(api):
    manager, booking = api.new_account("cove", "revenue:COVE"), "B-77"
    api["admin"].send(export([row(), row("x", RESORT="BAY", CONFIRMATION_NO=booking)], "COVE"))
    [notice] = eventually(lambda: manager.items("/inbox"))
    assert booking in notice["body"]
    return booking


def _leave_out_a_rate(owner):
    line = {"amount": "20.00", "date": "2026-03-05", "category": "taxi"}
    lines = [line | {"currency": currency} for currency in ("CNY", "USD")]
    return owner.post("/expense-claims", {"lines": lines})["claim_id"]


def _act_for_another(api):
    request = {"message": "hello", "user_id": api["claimant"].id}
    return api["admin"].post("/orchestrator/run", request)["run_id"]


def _share_twice_and_revoke_once(api):
    owner = api["claimant"]
    file = owner.post("/artifacts", {"html": "<p>Salaries</p>", "fileName": "salaries.html"})
    kept, revoked = (share(owner, file, "auditor") for _ in range(2))
    owner.delete(f"/shares/{revoked['id']}")
    assert api["auditor"].status_of(kept["download_url"]) == 200
    return kept["download_url"]


def _returned(api, amount):
    path, receipt = claim_with_receipt(api["claimant"], amount)
    api["claimant"].post(f"{path}/submit")
    api["auditor"].post(f"{path}/return", {"note": "Which trip?"})
    return path, receipt


def _still_open(api, receipt):
    link = receipt["file"]["download_url"]
    assert api["auditor"].status_of(link) == 200
    return link


def _withdraw_after_a_return(api):
    path, receipt = _returned(api, "61.00")
    for step in ("submit", "withdraw"):
        api["claimant"].post(f"{path}/{step}")
    return _still_open(api, receipt)


def _detach_after_a_return(api):
    path, receipt = _returned(api, "62.00")
    api["claimant"].delete(f"{path}/receipts/{receipt['attachment_id']}")
    api["claimant"].post(f"{path}/submit")
    return _still_open(api, receipt)


def _leave_days(manager):
    """A booking on two days, a shared room, and a file whose days were corrected and erased."""
    booking = {"RESV_NAME_ID": "77", "CONFIRMATION_NO": "8877"}
    sharer = {"FULL_NAME": "*Sharer", "ROOM_NO": "0703", "arrival": march(12)}
    manager.send(
        export([row("200", arrival=march(1), **booking), row("10", arrival=march(1))], "BAY")
    )
    expected = row("200", arrival=march(2), SHORT_RESV_STATUS="GTD", **booking)
    manager.send(export([expected, row("20", arrival=march(2))], "BAY"))
    manager.send(export([row("150", nights=1, **sharer), row("70", nights=3, **sharer)], "BAY"))
    three_days = export([row("100", arrival=march(day)) for day in (20, 21, 22)], "BAY")
    manager.send(three_days)
    manager.send(export([row("111", arrival=march(21))], "BAY"))
    manager.delete("/arr/days/BAY/2026-03-22")
    assert revenue(manager, 1, 2) == "430.00"
    assert revenue(manager, 12, 12) == "220.00"
    return three_days


def revenue(manager, first, last, property="BAY"):
    period = manager.get(f"/arr/days/{property}?from={march(first)}&to={march(last)}")
    return period["totals"][0]["revenue"] if period["totals"] else None
