"""Who gets each expense sentence: python -m tests.benchmarks.office_routing"""

import json
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.stack import UNLIMITED, Stack

SENTENCES = Path(__file__).parents[1] / "support/expense_sentences"


def main():
    files = sorted(SENTENCES.glob("*.jsonl"))
    cases = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    with TemporaryDirectory() as folder, Stack(Path(folder), UNLIMITED) as stack:
        # With every role, no close call is settled by what the account may use.
        parse = stack.admin.client.assistant.parse
        taken = Counter(parse(case["text"], {"today": case["ref"]}).scenario for case in cases)
    for skill, count in taken.most_common():
        print(f"{skill or 'asked back'}: {count} of {len(cases)}")


if __name__ == "__main__":
    main()
