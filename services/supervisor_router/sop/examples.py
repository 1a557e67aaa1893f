"""Parses one line of the form: Query: "..." (History: "...") → `agent` (a note)."""

import re

from counterfoil_contracts.supervisor_router.sops import SopExample

ARROW = r"(?:[-－—–=]{1,2}[>＞]|[→⇒➔➜⟶➡]\ufe0f?)"
QUOTE = "[\"“”„＂'‘’「」『』]"
_LABEL = r"(?:query|查询|问题|用户)\s*[:：]\s*"
_HISTORY = (
    r"[(（\[【]\s*(?:(?P<none>no\s*history|无历史\w*|没有历史\w*)"
    r"|(?:history|历史\w*|上文)\s*[:：]\s*(?P<history>.+?))\s*[)）\]】]"
)
_TARGET = rf"\s*{ARROW}\s*(?:`(?P<ticked>[^`]+)`|(?P<bare>[\w.-]*\w))(?P<note>.*)"
_EXAMPLE = re.compile(
    rf"{_LABEL}(?:{QUOTE}(?P<quoted>.+?){QUOTE}|(?!{QUOTE}|\s)(?P<query>[^(（]*[^\s(（]))"
    rf"\s*(?:{_HISTORY})?{_TARGET}",
    re.IGNORECASE,
)
_HISTORY_IN_NOTE = re.compile(_HISTORY, re.IGNORECASE)
_BETWEEN_TURNS = re.compile(rf"{QUOTE}\s*(?:[,，、;；]|{ARROW})?\s*{QUOTE}")
_OUTER_QUOTES = re.compile(rf"^(?:{QUOTE}|`)|(?:{QUOTE}|`)$")
_LIKE_AN_EXAMPLE = re.compile(
    rf"^{_LABEL}|\bquery\b\s*(?::|：|{QUOTE})|^(?:\w+\s*[:：]\s*)?{QUOTE}.*{QUOTE}\s*(?:[(（]|{ARROW})"
    rf"|^\|\s*{QUOTE}",
    re.IGNORECASE,
)
LONGEST_LINE = 1000


def read_example(text: str, line: int, scene: str | None) -> SopExample | None:
    found = _EXAMPLE.fullmatch(text) if len(text) <= LONGEST_LINE else None
    if not found or re.search(rf"{_LABEL}{QUOTE}", found["note"], re.IGNORECASE):
        return None
    context = found if found["none"] or found["history"] else _HISTORY_IN_NOTE.search(found["note"])
    return SopExample(
        query=(found["quoted"] or found["query"]).strip(),
        history=_turns(context["history"] or "") if context else None,
        agent=(found["ticked"] or found["bare"]).strip(),
        scene=scene,
        line=line,
    )


def looks_like_example(text: str) -> bool:
    return bool(_LIKE_AN_EXAMPLE.search(text[:LONGEST_LINE]))


def _turns(history: str) -> tuple[str, ...]:
    if history.casefold() in ("none", "无"):
        return ()
    turns = _BETWEEN_TURNS.split(_OUTER_QUOTES.sub("", history))
    return tuple(turn.strip() for turn in turns if turn.strip())
