"""How often the rules read an expense sentence rightly, ask needlessly, or are silently wrong.

python -m tests.benchmarks.expense_sentences [FILE.jsonl ...]

Without a file it takes the shipped sets, which are model-written and model-labelled.
"""

import json
import sys
from collections import Counter
from datetime import date
from decimal import Decimal
from pathlib import Path

from skills.expenses.narration.sentence import read

SHIPPED = sorted((Path(__file__).parents[1] / "support/expense_sentences").glob("*.jsonl"))


def cases(path):
    lines = path.read_text(encoding="utf-8").replace('"ask"', "null").splitlines()
    return [json.loads(line) for line in lines]


def outcome(case):
    """A null or "ask" label means that the right answer is to ask."""
    told = read(case["text"], date.fromisoformat(case["ref"]), "CNY")
    labels = case.get("expenses", [case])
    if len(told) != len(labels):
        return "wrong" if all(one.amount.value for one in told) else "asked", told
    pairs = []
    for one, label in zip(told, labels, strict=True):
        pairs.append((one.amount.value, label["amount"] and Decimal(label["amount"])))
        pairs.append((one.date.value, label["date"] and date.fromisoformat(label["date"])))
    if any(got is not None and got != wanted for got, wanted in pairs):
        return "wrong", told
    return "right" if all(got == wanted for got, wanted in pairs) else "asked", told


def main(paths):
    for path in paths:
        counts = Counter()
        for case in cases(path):
            result, told = outcome(case)
            counts[result] += 1
            if result != "right":
                print(f"  {result}: {case['text']}", [(t.amount, t.date) for t in told])
            for slot in {"currency", "category"} & case.keys():
                read_as = getattr(told[0], slot)
                got = read_as.value if read_as or slot != "currency" else "CNY"
                counts[f"{slot} labelled"] += 1
                counts[f"{slot} right"] += got == case[slot]
                if got != case[slot]:
                    print(f"  {slot} {got}: {case['text']}")
        print(
            f"{path.name}: amount and date right {counts['right']}, asked needlessly "
            f"{counts['asked']}, silently wrong {counts['wrong']};",
            *(
                f"{slot} {counts[f'{slot} right']}/{counts[f'{slot} labelled']}"
                for slot in ("currency", "category")
            ),
        )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]] or SHIPPED)
