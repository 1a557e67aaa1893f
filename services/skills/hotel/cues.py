"""Looks for the cues of cues.toml in a message."""

from counterfoil_text.cues import Cues

mentions = Cues("skills.hotel")

_ROW_CUES = [key for key in mentions.patterns if key.startswith("rows:")]


def row_kinds(text: str) -> set[str]:
    """The kinds of uncounted rows that `text` names, such as cancellations or sharers."""
    return {cue for cue in _ROW_CUES if mentions(cue, text)}
