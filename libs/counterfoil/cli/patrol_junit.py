"""Writes a patrol run's checks as JUnit XML, in the dialect that Jenkins and GitLab both read."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from counterfoil.cli.patrol_checks import Check, Status
from counterfoil.cli.patrol_output import lines_of

_TAGS: dict[Status, str] = {"failed": "failure", "incomplete": "error", "unverified": "skipped"}
# XML can't hold these, even as character references.
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(file: Path, suite_name: str, checks: Sequence[Check], seconds: float = 0) -> None:
    statuses = Counter(check.status for check in checks)
    totals = {
        "name": suite_name,
        "tests": str(len(checks)),
        "failures": str(statuses["failed"]),
        "errors": str(statuses["incomplete"]),
        "time": f"{seconds:.3f}",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, skipped=str(statuses["unverified"]))
    seen: Counter[str] = Counter()
    for check in checks:
        # GitLab shows only one of the cases that have the same name.
        seen[check.name] += 1
        name = check.name if seen[check.name] == 1 else f"{check.name} ({seen[check.name]})"
        case = SubElement(suite, "testcase", classname=f"{suite_name}.{check.group}", name=name)
        if tag := _TAGS.get(check.status):
            SubElement(case, tag, message=check.reason).text = _details(check)
    indent(root)
    document = _FORBIDDEN.sub("\N{REPLACEMENT CHARACTER}", tostring(root, "unicode"))
    file.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n', "utf-8")


def _details(check: Check) -> str:
    """GitLab shows this text and not the message, so the reason is repeated."""
    lines = [check.reason]
    if check.tally:
        lines.append(f"Sessions: {check.tally}")
    if check.session_id:
        lines.append(f"Session {check.session_id}")
    return "\n".join([*lines, *lines_of(check.turns)])
