from counterfoil_text.cues import Cues
from skills.phrases import Phrases

has = Cues("skills.hotel")
phrase = Phrases("skills.hotel")


def channel_cues() -> list[str]:
    return [key for key in has.patterns if key.startswith("channel:")]


def usual_channels(message: str) -> list[str]:
    return [key.removeprefix("channel:") for key in channel_cues() if has(key, message)]


def is_agency(channel: str) -> bool:
    return bool(usual_channels(channel)) and not has("own_channel", channel)


def kinds_of_row(text: str) -> set[str]:
    return {key for key in has.patterns if key.startswith("rows:") and has(key, text)}
