"""Sends a simulated hotel's files to an installation, as its staff would have."""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from counterfoil.client import Client
from counterfoil.synthetic.book import Hotel
from counterfoil.synthetic.files import arrivals_xml, budget_csv, history_forecast_xml, rules_yaml
from counterfoil_contracts.arr_ingest.jobs import Job
from counterfoil_text.calendar import DAY

_DAYS_BEFORE_THE_MONTH = 14  # a commission statement looks for guests who arrived in them
# Each History and Forecast: how many days ago it was run, and its nights before and after that.
_SNAPSHOTS = (
    (0, 35, 120),
    (1, 1, 120),  # pickup since yesterday
    (7, 1, 120),  # pickup since last week
    (364, 1, 120),  # pace
    (364 - 35, 75, 0),  # last year's history
)


def load(client: Client, hotel: Hotel, today: date) -> list[Job]:
    """Its profile, rules and budget, some weeks of arrivals, and all that a flash compares.

    It returns the jobs without waiting for them.
    """
    code = hotel.property
    client.hotels.put_profile(
        code, names=hotel.names, currency=hotel.currency, time_zone=hotel.time_zone
    )
    client.arr.put_rules(code, rules_yaml(hotel))
    client.hotels.put_budget(code, budget_csv(hotel, today - DAY * 35, today + DAY * 120))
    with TemporaryDirectory() as folder:

        def send(name: str, content: bytes, as_of: date | None = None) -> Job:
            (path := Path(folder, f"{code}-{name}.xml")).write_bytes(content)
            return client.arr.ingest(path, property=code, as_of=as_of, wait=0)

        first = (today - DAY).replace(day=1) - DAY * _DAYS_BEFORE_THE_MONTH
        arrivals = arrivals_xml(hotel, first, today - DAY, today)
        jobs = [send(f"arrivals-{today}", arrivals)]
        for days_ago, before, after in _SNAPSHOTS:
            day = today - DAY * days_ago
            report = history_forecast_xml(hotel, day - DAY * before, day + DAY * after, day)
            jobs.append(send(f"history-forecast-{day}", report, day))
    return jobs
