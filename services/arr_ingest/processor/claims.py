"""Compares what an outside agent claims, field by field, with what the processor found."""

from arr_ingest.processor import PROCESSOR_VERSION


def objection(claimed: dict[str, object], rule_set_sha256: str) -> str | None:
    """What is wrong with a payload on its face, before any processing."""
    if claimed.get("status") != "success" or claimed.get("activation_eligible") is not True:
        return "The payload is not a successful result, and a failure is never submitted."
    if claimed.get("processor_version") != PROCESSOR_VERSION:
        return f"The payload is from another processor version than {PROCESSOR_VERSION}."
    if claimed.get("rule_set_sha256") != rule_set_sha256:
        return "The payload was made under another rule set than the one that the job pinned."
    return None


def first_difference(claimed: object, found: object, place: str = "payload") -> str | None:
    """Where two JSON values first differ. `1`, `true` and `"1"` all differ."""
    if isinstance(claimed, dict) and isinstance(found, dict):
        if odd := claimed.keys() ^ found.keys():
            return f"{place}.{min(odd)[:80]}"
        parts = [(claimed[key], found[key], f"{place}.{key}") for key in found]
    elif isinstance(claimed, list) and isinstance(found, list) and len(claimed) == len(found):
        parts = [(claimed[i], item, f"{place}[{i}]") for i, item in enumerate(found)]
    else:
        return None if type(claimed) is type(found) and claimed == found else place
    return next(filter(None, (first_difference(*part) for part in parts)), None)
