"""Compares an outside agent's result, field by field, with the processor's own."""

from arr_ingest.processor import PROCESSOR_VERSION
from counterfoil_contracts.i18n import Text


def check_header(submitted: dict[str, object], rule_set_sha256: str) -> Text | None:
    """Why the payload's status, processor version or rule set rules it out, if one does."""
    if submitted.get("status") != "success" or submitted.get("activation_eligible") is not True:
        return Text("The payload is not a successful result, and a failure is never submitted.")
    if submitted.get("processor_version") != PROCESSOR_VERSION:
        return Text(
            "The payload is from another processor version than {version}.",
            version=PROCESSOR_VERSION,
        )
    if submitted.get("rule_set_sha256") != rule_set_sha256:
        return Text("The payload was made under another rule set than the one that the job pinned.")
    return None


def first_difference(submitted: object, found: object, place: str = "payload") -> str | None:
    """Where two JSON values first differ. `1`, `true` and `"1"` all differ."""
    if isinstance(submitted, dict) and isinstance(found, dict):
        if odd := submitted.keys() ^ found.keys():
            return f"{place}.{min(odd)[:80]}"
        parts = [(submitted[key], found[key], f"{place}.{key}") for key in found]
    elif isinstance(submitted, list) and isinstance(found, list) and len(submitted) == len(found):
        parts = [(submitted[i], item, f"{place}[{i}]") for i, item in enumerate(found)]
    else:
        return None if type(submitted) is type(found) and submitted == found else place
    return next(filter(None, (first_difference(*part) for part in parts)), None)
