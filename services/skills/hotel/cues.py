"""Looks for the cues of cues.toml in a message."""

from counterfoil_text.cues import Cues

mentions = Cues("skills.hotel")

CHANNEL_CUES = [key for key in mentions.patterns if key.startswith("channel:")]
_ROW_CUES = [key for key in mentions.patterns if key.startswith("rows:")]


def well_known_channels(text: str) -> list[str]:
    """The channels that `text` names, by their English names: "携程" gives "Ctrip"."""
    return [cue.removeprefix("channel:") for cue in CHANNEL_CUES if mentions(cue, text)]


def is_agency(channel: str) -> bool:
    return bool(well_known_channels(channel)) and not mentions("own_channel", channel)


def row_kinds(text: str) -> set[str]:
    """The kinds of uncounted rows that `text` names, such as cancellations or sharers."""
    return {cue for cue in _ROW_CUES if mentions(cue, text)}
