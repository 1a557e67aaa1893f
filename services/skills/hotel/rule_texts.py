"""Finds the rule set that comes with a message."""

import re
import textwrap

from counterfoil_contracts.orchestrator.runs import RunContext

_KEYS = "exclude_statuses|pseudo_room_types|rate_codes|channels|default_channel|prices|zero"
_FENCED = re.compile(r"```[a-zA-Z]*[ \t]*\r?\n(.*?)(?:```|\Z)", re.DOTALL)
# A misspelt first key must reach arr-ingest and be refused there, not be taken for prose.
_FIRST_KEY = rf"""["']?(?:{_KEYS}|[a-z]+_[a-z_]+)["']? *:"""
_UNFENCED = re.compile(
    rf"(?:^[ \t]*#.*\n){{0,50}}^[ \t]*{_FIRST_KEY}|(?:(?<=[:：] )|(?<=[:：])){_FIRST_KEY}",
    re.MULTILINE,
)
_VERSION = re.compile(
    r"(?:\bversion|\bv|版本) ?(\d{1,6})\b|第 ?(\d{1,6}) ?个?版", re.IGNORECASE | re.ASCII
)
_CONTEXT_KEYS = ("rules", "rule_set", "rules_yaml", "yaml")


def apart(message: str) -> tuple[str, str | None]:
    """The person's own words, and the YAML that is pasted among them."""
    message = message.replace("\ufeff", "")
    if fenced := _FENCED.search(message):
        return message[: fenced.start()] + message[fenced.end() :], textwrap.dedent(fenced[1])
    if re.search(_KEYS, message) and (start := _UNFENCED.search(message)):
        return message[: start.start()], textwrap.dedent(message[start.start() :])
    return message, None


def in_context(context: RunContext) -> str | None:
    given = map((context.model_extra or {}).get, _CONTEXT_KEYS)
    return next((text for text in given if isinstance(text, str) and text.strip()), None)


def version_in(words: str) -> int | None:
    found = _VERSION.search(words)
    return int(found[1] or found[2]) or None if found else None
