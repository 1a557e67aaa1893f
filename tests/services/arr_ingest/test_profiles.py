import json
from datetime import date
from decimal import Decimal
from functools import partial

import pytest

from counterfoil_contracts.refusals import Forbidden, InvalidRequest, NotFound, Refusal

SHEET = b"Month,Rooms,Room revenue\n2026-01,100,1000.10\n2026-02,200,4000"


@pytest.fixture
def owner(stack, hotel):
    return stack.user(f"revenue:{hotel}")


def put_profile(user, hotel, **fields):
    fields = {"currency": "CNY", "time_zone": "Asia/Shanghai"} | fields
    return user.client.hotels.put_profile(hotel, **fields)


def test_a_hotels_own_account_sets_its_profile_before_any_upload(stack, owner, hotel):
    made = put_profile(owner, hotel.lower(), currency="rmb", names=["外滩店", "Bund", "ＢＵＮＤ"])

    assert (made.property, made.currency, made.names) == (hotel, "CNY", ("外滩店", "Bund"))
    assert [owner.client.hotels.profile(hotel)] == list(owner.client.arr.properties()) == [made]
    with pytest.raises(Forbidden):
        put_profile(stack.agent_of(owner), hotel)


def test_a_name_that_would_make_a_question_ambiguous_is_refused(manager, hotel):
    put_profile(manager, hotel, names=[f"{hotel} Quay"])
    put_other = partial(put_profile, manager, f"{hotel}B")

    for name in (f"{hotel.lower()} quay", hotel):
        with pytest.raises(InvalidRequest, match=f"already means {hotel}"):
            put_other(names=[name])
    for name in ("May", "昨天", "RevPAR", "出租率", "88"):
        with pytest.raises(InvalidRequest, match="a date or a figure"):
            put_other(names=[name])
    with pytest.raises(InvalidRequest, match="rules that all hotels share"):
        put_profile(manager, "default")
    assert put_other(names=[f"{hotel} May Fair"]).names


def test_an_account_learns_nothing_of_another_hotel(stack, owner, hotel):
    put_profile(owner, hotel, names=["Riverside"])
    owner.client.hotels.put_budget(hotel, SHEET)
    stranger = stack.user(f"revenue:{hotel}B")
    hotels = stranger.client.hotels

    assert put_profile(stranger, f"{hotel}B", names=["Riverside"]).names == ("Riverside",)
    for read in (hotels.profile, hotels.budget, hotels.budget_template):
        with pytest.raises(NotFound):
            read(hotel)
    for write in (partial(hotels.put_budget, sheet=SHEET), hotels.delete_budget):
        with pytest.raises(Forbidden):
            write(hotel)


def test_a_currency_with_figures_changes_only_on_purpose(owner, hotel):
    put_profile(owner, hotel, currency="USD")
    put_profile(owner, hotel, currency="HKD")
    owner.client.hotels.put_budget(hotel, SHEET)

    with pytest.raises(Refusal, match="figures in HKD"):
        put_profile(owner, hotel, currency="CNY")
    assert put_profile(owner, hotel, currency="HKD", names=["Kowloon"]).names
    assert put_profile(owner, hotel, currency="CNY", relabel=True).currency == "CNY"


def test_a_sheet_replaces_only_its_own_nights_and_a_bad_one_changes_nothing(owner, hotel):
    hotels = owner.client.hotels
    with pytest.raises(Refusal, match="has no profile"):
        hotels.put_budget(hotel, SHEET)
    put_profile(owner, hotel)
    january, _ = hotels.put_budget(hotel, SHEET).months
    [february] = hotels.put_budget(hotel, "月份,间夜,收入\n2月,280,5600".encode(), year=2026).months

    refused = owner.http.put(
        f"/arr/properties/{hotel}/budget",
        content=b"Month,Rooms,Revenue\n2026-01,1,1\n2026-02,,1",
        headers={"Accept-Language": "zh"},
    ).json()

    assert (refused["code"], refused["cell"]) == ("invalid_budget", "B3")
    assert "此格为空" in refused["detail"]
    assert (january.nights, january.rooms, january.room_revenue) == (31, 100, Decimal("1000.10"))
    assert (february.rooms, february.adr) == (280, 20)
    assert hotels.budget(hotel).months == (january, february)
    assert hotels.delete_budget(hotel, last=date(2026, 1, 31)).months == (february,)


def test_the_commands_set_a_profile_and_a_budget(stack, owner, hotel, tmp_path):
    run = partial(stack.run, key=owner.key)
    (sheet := tmp_path / "budget.csv").write_bytes(SHEET)

    run(
        "hotels",
        "put",
        hotel,
        "--currency",
        "GBP",
        "--time-zone",
        "Europe/London",
        "--name",
        "Soho",
    )
    run("budget", "template", hotel, tmp_path / "empty.xlsx")
    empty = run("budget", "put", hotel, tmp_path / "empty.xlsx", check=False)
    run("budget", "put", hotel, sheet)
    run("budget", "delete", hotel, "--from", "2026-02-01", "--to", "2026-02-28")

    assert "Cell B5: it is empty" in empty.stderr
    assert "Soho" in run("hotels", "list").stdout
    assert "1,000.10" in run("budget", "show", hotel).stdout
    assert len(json.loads(run("budget", "show", hotel, "--json").stdout)["months"]) == 1
