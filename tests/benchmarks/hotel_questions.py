"""Asks each line of a file, and prints the answers: python -m tests.benchmarks.hotel_questions FILE

The hotels are synthetic, and today is 10 December 2026. A line may be JSON with a `text`. Loading
takes minutes, so give a folder as a second argument to keep the installation for the next run.
"""

import json
import sys
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from counterfoil import synthetic
from tests.support.stack import UNLIMITED, Stack

TODAY = date(2026, 12, 10)
DAY = timedelta(days=1)
ARRIVALS = [(date(2025, 10, 1), date(2025, 12, 31)), (date(2026, 7, 1), date(2027, 1, 31))]
HISTORY = [(date(2025, 1, 1), date(2025, 12, 31)), (date(2026, 1, 1), TODAY - DAY)]
SNAPSHOTS_DAYS_AGO = (364, 14, 7, 3, 1, 0)


def hotels():
    shanghai, london = synthetic.demo_hotels()
    like = {
        "LON": (london, ("London", "伦敦店"), 20),
        "MAN": (london, ("Manchester", "曼彻斯特店", "曼城"), 15),
        "SHA": (shanghai, ("上海店", "Shanghai"), 25),
    }
    return [
        model.model_copy(update={"property": code, "names": names, "rooms": rooms})
        for code, (model, names, rooms) in like.items()
    ]


def load(user, hotel, folder):
    def send(content, **options):
        (file := folder / "export.xml").write_bytes(content)
        job = user.client.arr.ingest(file, wait=300, **options)
        assert job.status in ("committed", "completed"), job

    code, profile = hotel.property, hotel.model_dump(include={"names", "currency", "time_zone"})
    user.client.hotels.put_profile(code, **profile)
    user.client.arr.put_rules(code, synthetic.rules_yaml(hotel))
    for year in (2026, 2027):
        budget = synthetic.budget_csv(hotel, date(year, 1, 1), date(year, 12, 31))
        user.client.hotels.put_budget(code, budget)
    for first, last in ARRIVALS:
        send(synthetic.arrivals_xml(hotel, first, last, TODAY))
    snapshots = [(first, last, last + DAY) for first, last in HISTORY]
    for as_of in (TODAY - DAY * ago for ago in SNAPSHOTS_DAYS_AGO):
        snapshots.append((as_of.replace(day=1), as_of + DAY * 150, as_of))
    for first, last, as_of in snapshots:
        send(synthetic.history_forecast_xml(hotel, first, last, as_of), property=code, as_of=as_of)


def main(questions, home=None):
    lines = filter(None, map(str.strip, Path(questions).read_text().splitlines()))
    messages = [json.loads(line)["text"] if line.startswith("{") else line for line in lines]
    with TemporaryDirectory() as folder, Stack(Path(home or folder), UNLIMITED) as stack:
        known = stack.admin.http.get("/arr/properties").json()["items"]
        loaded = {each["property"] for each in known if each["last_as_of"] == str(TODAY)}
        for hotel in (hotel for hotel in hotels() if hotel.property not in loaded):
            load(stack.admin, hotel, Path(folder))
        outcomes = Counter()
        for number, message in enumerate(messages, 1):
            run = stack.admin.client.assistant.ask(message, context={"today": str(TODAY)})
            outcomes[run.status] += 1
            print(f"## {number}. {message} [{run.status}]\n{run.result.answer}\n", flush=True)
    print(", ".join(f"{status}: {count}" for status, count in outcomes.most_common()))


if __name__ == "__main__":
    main(*sys.argv[1:])
