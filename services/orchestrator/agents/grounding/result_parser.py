"""Reads a tool's result, in JSON or in text, into records."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import lru_cache

from pydantic import JsonValue
from pydantic_core import from_json

from counterfoil_text import ReadingPolicy, fold, plain
from counterfoil_text.currencies import CURRENCY, STANDALONE_CURRENCY
from counterfoil_text.dates.grammar import GRAMMAR
from counterfoil_text.dates.reader import dates_in
from counterfoil_text.normalize import HAN
from orchestrator.agents.grounding.records import Fact, Record
from orchestrator.agents.grounding.words import (
    CAPITALISED,
    CODE,
    ORDINARY,
    cue,
    spaced,
    states_in,
    tokens,
)

LONGEST_NAME = 16
_DEEPEST = 40
_NUMBER = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?")
_ISO_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(?:[t ]\d\d:[\d:.]+(?:z|[+-][\d:]+)?)?")
_MONTH = f"(?:{GRAMMAR['pieces']['month']})"
_OTHER_DAY = re.compile(
    r"(?<!\d)(?:(?:\d{4}年)?\d\d?月\d\d?[日号]|\d{1,4}/\d\d?/\d{1,4})"
    rf"|\b(?:\d\d? {_MONTH}|{_MONTH} \d\d?)\b(?![,.]\d)(?:,? 20\d\d\b)?"
)
_FIGURE = re.compile(
    r"(?P<minus>(?<![a-z\d.])[-−])?(?P<symbol>[$€£¥])?"
    r"(?P<digits>\d{1,3}(?:,\d{3}){1,9}(?!\d)(?:\.\d+)?|\d{1,30}(?:\.\d+)?)(?P<scale>万)?"
)
_SIGN = re.compile(CURRENCY)
_SIGN_IN_WORDS = re.compile(rf"{STANDALONE_CURRENCY}|(?<=\()元")
_SIGN_BEFORE = re.compile(rf"({STANDALONE_CURRENCY}) ?$")
_SIGN_AFTER = re.compile(rf" ?(%|{CURRENCY})")
_LABEL = re.compile(rf"{HAN}{{2,}}|^[a-z]+(?=:? -?\d)")
_NOTHING = re.compile(r"[0.]*|no|none|false|否")


class ResultParser:
    def __init__(self, today: date) -> None:
        self._today = today

    def read(self, record: Record, value: JsonValue, key: str = "") -> None:
        """Adds to `record` a value that stands in it under `key`."""
        if len(record.chain) > _DEEPEST:
            return
        if isinstance(value, dict):
            self._object(record.part(key) if key else record, value)
        elif isinstance(value, list):
            record.lists.setdefault(key, [])
            for item in value:
                row = record.row(key)
                row.states |= states_in(spaced(key))
                self.read(row, item, "" if isinstance(item, dict) else key)
        elif isinstance(value, str):
            self._string(record, value.strip(), key)
        elif value is not None and not isinstance(value, bool):
            self._string(record, f"{Decimal(str(value)):f}", key)

    def _object(self, record: Record, fields: dict[str, JsonValue]) -> None:
        for key, value in fields.items():
            if _is_a_name(key):  # {"Ctrip": 1200, "Agoda": 800}
                row = record.row(record.key)
                self._string(row, key, record.key or "name")
                self.read(row, value, "" if isinstance(value, dict) else record.key)
                continue
            self.read(record, value, key)
            if value and not isinstance(value, list) and not _NOTHING.fullmatch(str(value)):
                record.states |= states_in(spaced(key))
        if record.key and record.parent:
            record.parent.days += [] if record.facts else record.days
            # In {"vendor": {"name": "Acme"}, "amount": 5}, Acme is the whole's name too.
            record.parent.names |= {
                name: kind
                for name, kind in record.names.items()
                if cue("id_key", kind) or all(cue("id_key", spaced(f.key)) for f in record.facts)
            }

    def _string(self, record: Record, value: str, key: str) -> None:
        folded, kind = fold(plain(value)), spaced(key)
        if kind in ("name", "id", "title"):
            kind = f"{spaced(record.key)} {kind}".strip()
        if _NUMBER.fullmatch(folded):
            sign = _SIGN_IN_WORDS.search(kind)
            record.facts.append(Fact(Decimal(folded), key, record, sign[0] if sign else None))
            record.names |= {(folded,): kind} if cue("id_key", kind) else {}
        elif day := _ISO_DAY.fullmatch(folded):
            with suppress(ValueError):
                record.days.append((key, date.fromisoformat(day[1])))
        elif _is_a_sign(folded) and (value.isupper() or not value.isascii() or "curr" in kind):
            record.currency = folded
        elif cue("status_key", kind) and len(value) < 40:
            record.states |= states_in(spaced(value), is_status=True)
            record.status = spaced(value)
        elif (parsed := _as_json(value)) is not None:
            self.read(record.part(), parsed)
        elif re.fullmatch(r"\d{4}-[01]\d", folded):
            return  # a month, which is no pair of figures
        elif key and not cue("text_key", kind) and _is_short(value):
            if CODE.fullmatch(folded) or cue("id_key", kind):
                is_a_code = "@" not in value and not cue("id_key", kind)
                record.names[tokens(value)] = f"{kind} id" if is_a_code else kind
                return
            if cue("event_key", kind):
                record.states |= {f"event {state}" for state in states_in(spaced(value))}
            if not _FIGURE.match(folded) and not _SIGN.match(folded):
                record.names[tokens(value)] = kind
            self._figures(record, self._without_days(record, folded, key), key)
        else:
            self._text(record.part(), value, has_states=key != "stdout")

    def _text(self, record: Record, text: str, has_states: bool) -> None:
        """A line with no figure is a heading. What a script prints is no evidence of a state."""
        heading, is_open = record, False
        for line in filter(None, map(plain, text.splitlines())):
            if not re.search(r"\d", line) or line.endswith(":"):
                is_field = is_open and re.search(r": *\S", line)
                heading, is_open = heading if is_field else record.row("headings"), True
                self._line(heading, line, has_states)
                continue
            is_open = False
            for entry in _entries(line):
                self._line(heading.row(""), entry, has_states)

    def _line(self, record: Record, line: str, has_states: bool) -> None:
        record.is_line = True
        folded = self._without_days(record, fold(line), "")
        for code in CODE.finditer(folded):
            record.names[tokens(code[0])] = "id"
        folded = _blanked(CODE, folded)
        visible = "".join(c if c.lower() == f else f for c, f in zip(line, folded, strict=True))
        for place, name in enumerate(_names_in(visible)):
            record.names[tokens(name)] = f"name {place}"
        record.names |= {(number,): "id" for number in re.findall(r"#(\d+)", folded)}
        record.states |= states_in(folded) if has_states else set()
        label, _, value = folded.partition(":")
        record.status = value.strip() if cue("status_key", label) else record.status
        self._figures(record, folded, "")
        if not record.facts and (sign := _SIGN_IN_WORDS.search(folded)):
            record.currency = sign[0]

    def _without_days(self, record: Record, folded: str, key: str) -> str:
        for day in _ISO_DAY.finditer(folded):
            self._string(record, day[0], key)
        for words in _OTHER_DAY.findall(folded):
            record.days += [(key, day) for day in _days_in(words, self._today)]
        return _blanked(_OTHER_DAY, _blanked(_ISO_DAY, folded))

    def _figures(self, record: Record, folded: str, key: str) -> None:
        label_start = 0
        for match in _FIGURE.finditer(folded):
            value = Decimal(match["digits"].replace(",", "")) * (10_000 if match["scale"] else 1)
            label = folded[max(label_start, match.start() - 40) : match.start()]
            symbol = match["symbol"] or ""
            sign = _SIGN_AFTER.match(folded, match.end()) or _SIGN_BEFORE.search(label + symbol)
            unit = re.match(r"[^\d,;:]*(?=[,;]|$)", folded[match.end() : match.end() + 30])
            words = f"{key} {re.split('[,;]', label)[-1]} {unit[0] if unit else ''}"
            record.facts.append(
                Fact(-value if match["minus"] else value, words, record, sign[1] if sign else None)
            )
            label_start = match.end()


@lru_cache(maxsize=10_000)
def _days_in(words: str, today: date) -> list[date]:
    spans = dates_in(words, today, ReadingPolicy())
    return [days.first for span in spans for days in span.values if days.count == 1]


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: " " * len(match[0]), text)


def _is_short(value: str) -> bool:
    return "\n" not in value and (
        bool(CODE.fullmatch(value)) or (len(value) < 80 and 0 < len(tokens(value)) <= LONGEST_NAME)
    )


@lru_cache(maxsize=10_000)
def _is_a_name(key: str) -> bool:
    if re.fullmatch(r"[a-z_]\w*|(?:[A-Z][a-z]+){2,}\w*", key, re.ASCII):
        return False
    return bool(ORDINARY.rest(spaced(key)) or _is_a_sign(key))


def _as_json(text: str) -> JsonValue:
    """MCP servers and scripts often give JSON as text, and Python prints it with single quotes."""
    for attempt in (text, text.replace("'", '"')) if text.startswith(("{", "[")) else ():
        with suppress(ValueError):
            parsed: JsonValue = from_json(attempt, allow_inf_nan=False)
            return parsed
    return None


def _entries(line: str) -> list[str]:
    """A line such as "Ctrip 1200, Agoda 800" holds several records."""
    parts = re.split(r"[,;] |;|(?<!\d),|,(?!\d)", line)
    named = len(parts) > 1 and all(
        any(not n.islower() for n in _names_in(part)) and re.search(r"\d", part) for part in parts
    )
    return parts if named and not CODE.search(fold(line)) else [line]


def _names_in(line: str) -> list[str]:
    line = re.sub(r"\b[A-Z]{3}\b", lambda code: "," if _is_a_sign(code[0]) else code[0], line)
    names = map(ORDINARY.strip, (*CAPITALISED.findall(line), *_LABEL.findall(line)))
    return [name for name in names if len(name) > 1 and not _is_a_sign(name)]


@lru_cache(maxsize=10_000)
def _is_a_sign(word: str) -> bool:
    return _SIGN.fullmatch(fold(word)) is not None
