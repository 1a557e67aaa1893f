"""How often the rules read an expense sentence correctly, ask needlessly, or are silently wrong.

python -m tests.benchmarks.expense_sentences [FILE.jsonl ...]

Without a file it takes the shipped sets, which are model-written and model-labelled.
"""

import json
import sys
from collections import Counter
from datetime import date
from decimal import Decimal
from pathlib import Path

from skills.expenses.narration.parser import parse_expenses

SHIPPED = sorted((Path(__file__).parents[1] / "support/expense_sentences").glob("*.jsonl"))


def cases(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def accepted(label, parse):
    """A null or "ask" label means that the right answer is to ask, and "a|b" that either is."""
    return [None] if label in (None, "ask") else [parse(value) for value in label.split("|")]


def outcome(case):
    parsed = parse_expenses(case["text"], date.fromisoformat(case["ref"]), "CNY")
    labels = case.get("expenses", [case])
    if len(parsed) != len(labels):
        return "wrong" if all(one.amount.value for one in parsed) else "asked", parsed
    pairs = []
    for one, label in zip(parsed, labels, strict=True):
        pairs.append((one.amount.value, accepted(label["amount"], Decimal)))
        pairs.append((one.date.value, accepted(label["date"], date.fromisoformat)))
    if any(got is not None and got not in wanted for got, wanted in pairs):
        return "wrong", parsed
    return "right" if all(got in wanted for got, wanted in pairs) else "asked", parsed


def main(paths):
    for path in paths:
        counts = Counter()
        for case in cases(path):
            result, parsed = outcome(case)
            counts[result] += 1
            if result != "right":
                print(f"  {result}: {case['text']}", [(t.amount, t.date) for t in parsed])
            for slot in {"currency", "category"} & case.keys():
                read_as = getattr(parsed[0], slot)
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
