"""How often a receipt's total and date are read rightly, and at what cost.

python -m tests.benchmarks.receipts FOLDER [--photos]

The folder holds the pictures and `labels.jsonl`, with `file`, `total` and `date` on each line.
With `--photos`, each is first laid askew on a desk, and turned by a quarter more than the last.
"""

import asyncio
import json
import re
import resource
import sys
import time
from collections import Counter
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from PIL import Image

from counterfoil_runtime.children import run_in_child
from skills.expenses.receipts.reader import read_file
from skills.expenses.receipts.tools import LIMITS
from tests.support.invoices import photographed

DATE_FORMATS = ("%d %m %Y", "%d %m %y", "%Y %m %d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%m %d %Y")
MARKS = {"total": "total_unsure", "date": "date_either_way"}


def labelled_day(text):
    for format in DATE_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"\W+", " ", text), format).date()  # noqa: DTZ007
    raise ValueError(f"{text} is no date")


def measured(path):
    figures = read_file(path, date.max, day_first=True)
    return figures, time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


async def main(folder, photos, scratch):
    counts, seconds, megabytes = Counter(), [], []
    for number, line in enumerate((folder / "labels.jsonl").read_text().splitlines()):
        label = json.loads(line)
        path = folder / label["file"]
        if photos:
            photo = photographed(
                Image.open(path).convert("RGB"), 90 * number + 3 * (number % 9 - 4)
            )
            (path := scratch / path.name).write_bytes(photo)
        figures, *cost = await run_in_child(partial(measured, path), LIMITS)
        seconds.append(cost[0])
        megabytes.append(cost[1])
        total, day = Decimal(re.sub(r"[^\d.]", "", label["total"])), labelled_day(label["date"])
        for field, wanted in (("total", total), ("date", day)):
            got, marked = getattr(figures, field), MARKS[field] in figures.review
            outcome = "right" if got == wanted else "unread" if got is None else "wrong"
            counts[f"{field} {outcome}{', marked for review' * marked}"] += 1
            if got != wanted:
                print(f"  {label['file']}: {field} {got} for {wanted}", figures.sources.get(field))
    for outcome, count in sorted(counts.items()):
        print(f"{count:4} {outcome}")
    print(f"A receipt takes {median(seconds):.1f} CPU-seconds, and up to {max(megabytes):.0f} MB.")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        asyncio.run(main(Path(sys.argv[1]), "--photos" in sys.argv, Path(scratch)))
