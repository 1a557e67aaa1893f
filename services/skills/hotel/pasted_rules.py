"""Finds the rule set that a message includes, or the version that it names."""

import re
import textwrap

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


def split_rules(message: str) -> tuple[str, str | None]:
    """The message's prose, and the YAML that is pasted into it, if any."""
    message = message.replace("\ufeff", "")
    if fenced := _FENCED.search(message):
        return message[: fenced.start()] + message[fenced.end() :], textwrap.dedent(fenced[1])
    if re.search(_KEYS, message) and (start := _UNFENCED.search(message)):
        return message[: start.start()], textwrap.dedent(message[start.start() :])
    return message, None


def version_in(prose: str) -> int | None:
    found = _VERSION.search(prose)
    return int(found[1] or found[2]) or None if found else None


def without_version(prose: str) -> str:
    """A second version stays, since only one can be meant."""
    return _VERSION.sub(";", prose, count=1)
