"""The words of workbooks and warnings."""

import tomllib
from importlib.resources import files

from counterfoil_contracts.arr_ingest.days import Notice

_LABELS: dict[str, dict[str, list[str]]] = tomllib.loads(
    (files(__package__) / "labels.toml").read_text(encoding="utf-8")
)
_KEPT, _SHOWN = 50, 10


def label(section: str, key: str, between: str = " ") -> str:
    """In both languages."""
    return between.join(_LABELS[section][key])


def cause_in_chinese(code: str) -> str:
    [wording] = _LABELS["causes"][code]
    return wording


def notice(code: str, values: list[str]) -> Notice:
    unworded = Notice(code=code, detail="", count=len(values), values=tuple(values[:_KEPT]))
    return unworded.model_copy(update={"detail": wordings(unworded)[0]})


def wordings(notice: Notice) -> list[str]:
    """In English, and in Chinese."""
    values = ", ".join(notice.values[:_SHOWN]) + (", …" if notice.count > _SHOWN else "")
    return [t.format(count=notice.count, values=values) for t in _LABELS["warnings"][notice.code]]
