from datetime import date

import pytest

from counterfoil_text import language_of, periods_in
from counterfoil_text.data_files import toml_file
from counterfoil_text.holidays import Holiday, country_of, days_of_holiday

TODAY = date(2025, 12, 10)


def read(text, **options):
    periods = periods_in(text, language_of(text), TODAY, **options)
    found = " ".join(str(days).replace(" – ", "..") for days in periods.found)
    return periods.doubt.phrase if periods.doubt else found


@pytest.mark.parametrize(
    ("text", "country", "meant"),
    [
        ("国庆", None, "2025-10-01..2025-10-08"),
        ("国庆当天", None, "2025-10-01"),
        ("十一月", None, "2025-11-01..2025-11-30"),
        ("端午节", "GB", "2025-05-31"),
        ("端午假期", None, "2025-05-31..2025-06-02"),
        ("双十一", None, "2025-11-11"),
        ("Easter vs last year", None, "2025-04-18..2025-04-21 2024-03-29..2024-04-01"),
        ("August bank holiday weekend", "GB", "2025-08-23..2025-08-25"),
        ("Thanksgiving", "US", "2025-11-27"),
        ("Thanksgiving", "CA", "2025-10-13"),
        ("Thanksgiving", "GB", "which_holiday"),
        ("the Christmas break", None, "which_holiday"),
        ("2045年国庆", "CN", "which_holiday"),
        ("the day after Boxing Day", None, "2024-12-27"),
        ("before Christmas", None, "from_when"),
        ("Christmas week", None, ""),
    ],
)
def test_a_holiday_has_its_dates_or_a_doubt(text, country, meant):
    assert read(text, country=country) == meant


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("New Year's Eve", "2025-12-31"),
        ("元旦假期", "2026-01-01..2026-01-03"),
        ("January", "2026-01-01..2026-01-31"),
        ("5 Dec to 20 Dec", "2025-12-05..2025-12-20"),
        ("28 Dec to 3 Jan", "2025-12-28..2026-01-03"),
        ("last Christmas", "2024-12-25"),
        ("since 1 November", "2025-11-01..2025-12-10"),
    ],
)
def test_looking_ahead_a_date_is_the_coming_one(text, meant):
    assert read(text, ahead=True, country="CN") == meant


def test_the_library_knows_every_name_in_the_list():
    for entry in toml_file("counterfoil_text", "holidays.toml")["days"].values():
        holiday = Holiday(**entry)
        for country in holiday.calendars:
            days = days_of_holiday(holiday, 2025, country, whole_break=holiday.whole_break)
            assert days.first.year == 2025


def test_a_time_zone_gives_its_country():
    zones = ("Asia/Shanghai", "Asia/Kolkata", "UTC", None)

    assert [country_of(zone) for zone in zones] == ["CN", "IN", None, None]
