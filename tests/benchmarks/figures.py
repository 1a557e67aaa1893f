"""The flash and a year's figures, with one hotel in the ledger and then with thirty.

Each hotel has two years of arrivals at 60 bookings a day, with a moved booking every 20 days, a
year of daily snapshots of 365 nights, the history of the year before, and a budget. They are
written straight into the ledger, day by day as they would have come.

Usage: python -m tests.benchmarks.figures [HOTELS]
"""

import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from tests.support import opera
from tests.support.stack import UNLIMITED, Stack

ROUNDS = 7
TODAY = datetime.now(UTC).date()
YEAR = {"from": TODAY - timedelta(365), "to": TODAY - timedelta(1), "by": ["channel", "month"]}
REQUESTS = {
    "flash": ("/arr/flash", {}),
    "year": ("/arr/figures", YEAR | {"metric": ["room_nights", "revenue", "opera_revenue", "arr"]}),
}

# The sample's job and summary stand in for those of every day.
LOAD = """
INSERT INTO profiles SELECT hotel, '{}', 'CNY', 'UTC', gen_random_uuid(), now() FROM hotels;

INSERT INTO budgets SELECT hotel, current_date + n, 3300 / 30.0, 2000000 / 30.0, true
FROM hotels, generate_series(-365, 365) n;

INSERT INTO versions (property, business_date, version_no, job_id, summary, flags, committed_at)
SELECT hotel, current_date + n, 1, job_id, summary, flags, now()
FROM versions, hotels, generate_series(-730, -1) n WHERE property = 'SAMPLE' ORDER BY n, hotel;

INSERT INTO days (property, business_date, current_version_id, last_version_no, decision_no)
SELECT property, business_date, id, 1, 0 FROM versions JOIN hotels ON hotel = property;

INSERT INTO facts (
    version_id, row_no, reservation_id, confirmation_no, guest_name, status, room_no, room_type,
    rate_code, market_code, origin, companies, currency, outcome, reason, detail, channel, arrival,
    departure, nights, rooms, adults, room_nights, share_amount, opera_rate, price, revenue,
    opera_revenue
)
SELECT id, n, id * 100 + n, id * 100 + n, 'Guest ' || id * 100 + n,
    CASE WHEN sold = 1 THEN 'CKOT' ELSE 'CXL' END, 100 + n, 'TYPE' || r / 7 % 6,
    'RATE' || r / 11 % 20, 'MKT' || r / 13 % 8, 'WEB', ARRAY['Company ' || r / 17 % 40], 'CNY',
    CASE WHEN sold = 1 THEN 'sold' ELSE 'excluded' END,
    CASE WHEN sold = 1 THEN 'opera_rate' ELSE 'status' END, '',
    CASE WHEN sold = 1 THEN 'Channel ' || r / 17 % 8 END, business_date, business_date + nights,
    nights, 1, 2, nights * sold, rate, rate, rate * 0.9, round(rate * 0.9 * nights * sold, 2),
    rate * nights * sold
FROM versions JOIN hotels ON hotel = property, generate_series(1, 60) n,
    LATERAL (SELECT hashint8(id * 100 + n) & 2147483647 AS r) seed,
    LATERAL (
        SELECT (r % 19 > 0)::int AS sold, 400.00 + r % 500 AS rate,
            CASE WHEN r % 499 = 0 THEN 30 ELSE 1 + r / 3 % 4 END AS nights
    ) booking
ORDER BY id, n;

INSERT INTO channel_sums
SELECT version_id, channel, currency, outcome, arrival,
    sum(rooms), sum(room_nights), sum(revenue), sum(opera_revenue)
FROM facts JOIN versions ON id = version_id JOIN hotels ON hotel = property
WHERE channel IS NOT NULL GROUP BY 1, 2, 3, 4, 5 ORDER BY 1;

INSERT INTO moved_rows
SELECT was.current_version_id, 1, next.current_version_id
FROM days was JOIN hotels ON hotel = property JOIN days next USING (property)
WHERE next.business_date = was.business_date + 1 AND (was.business_date - current_date) % 20 = 0;

INSERT INTO snapshots (property, as_of, version_no, job_id, first_night, last_night, committed_at)
SELECT hotel, current_date + n, 1, job_id, first_night, first_night + 364, now()
FROM versions, hotels, generate_series(-365, 0) n,
    LATERAL (SELECT current_date + n - CASE n WHEN -365 THEN 365 ELSE 1 END AS first_night) span
WHERE property = 'SAMPLE' ORDER BY n, hotel;

INSERT INTO nights (
    property, night, history, as_of, decision_no, snapshot_id, rooms_occupied, rooms_available,
    arrivals, departures, complimentary_rooms, house_use_rooms, individual_rooms, group_rooms,
    room_revenue, individual_revenue, group_revenue
)
SELECT property, night, night < as_of, as_of, id, id, rooms, 180, rooms / 2, rooms / 2, 0, 0,
    rooms, 0, rooms * 612.345678901234, rooms * 612.345678901234, 0
FROM (SELECT * FROM snapshots JOIN hotels ON hotel = property ORDER BY id) snapshot,
    generate_series(0, 364) n,
    LATERAL (SELECT first_night + n AS night) dated,
    LATERAL (SELECT id % 9 + 1500 / (10 + greatest(night - as_of, 0)) AS rooms) booked;
"""


def load(stack, hotels):
    with stack.connect("arr-ingest") as db:
        db.execute("CREATE TEMP TABLE hotels AS SELECT unnest(%s::text[]) AS hotel", [hotels])
        db.execute(LOAD)
        db.execute("VACUUM ANALYZE")


def add_sample(stack):
    rows = [opera.row(COMPANY_NAME=name) for name in ("Ctrip", "Meituan", "Agoda", "Expedia", "")]
    sent = stack.admin.http.post("/arr/jobs?wait=60", content=opera.export(rows, "SAMPLE"))
    assert sent.json()["status"] == "completed", sent.text


def seconds(reader, request):
    path, params = REQUESTS[request]

    def once():
        began = time.perf_counter()
        reader.http.get(path, params=params).raise_for_status()
        return time.perf_counter() - began

    return median(once() for _ in range(ROUNDS))


def main(count=30):
    hotels = [f"HOTEL{n:02}" for n in range(int(count))]
    with (
        tempfile.TemporaryDirectory() as scratch,
        Stack(Path(scratch) / "home", UNLIMITED) as stack,
    ):
        of_one = stack.user(f"revenue:{hotels[0]}")
        of_all = stack.user(*(f"revenue:{hotel}" for hotel in hotels))
        add_sample(stack)
        load(stack, hotels[:1])
        alone = {request: seconds(of_one, request) for request in REQUESTS}
        load(stack, hotels[1:])
        print("request  hotels shown  seconds  one hotel alone  ratio for each hotel shown")
        for request, baseline in alone.items():
            for shown, reader in ((1, of_one), (len(hotels), of_all)):
                taken = seconds(reader, request)
                ratio = taken / shown / baseline
                print(f"{request:7}  {shown:12}  {taken:7.3f}  {baseline:15.3f}  {ratio:26.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
