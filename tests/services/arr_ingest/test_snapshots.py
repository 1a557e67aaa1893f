from datetime import date, timedelta

from tests.support import history_forecast as hf

DAY = date(2026, 3, 5)


def test_a_file_becomes_a_snapshot_with_a_workbook(manager, hotel):
    hf.put_profile(manager, hotel)
    job = hf.send(manager, hotel, [hf.night(DAY)], [hf.night(DAY + timedelta(1))])
    assert job["snapshot"]["report"]
    assert manager.client.snapshots.get(hotel, DAY + timedelta(1)).total.rooms_occupied == 120
