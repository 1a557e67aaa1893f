"""The check's word lists, and the forms in which words are compared."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from counterfoil_text import fold, plain
from counterfoil_text.cues import Cues
from counterfoil_text.currencies import CURRENCY, currencies_of
from counterfoil_text.data_files import toml_file
from counterfoil_text.normalize import HAN

_PACKAGE = "orchestrator.agents.grounding"
LISTS = toml_file(_PACKAGE, "words.toml")
CUES = Cues(_PACKAGE).patterns
TOKEN = re.compile(rf"{HAN}|\d+|[^\W\d_\u3400-\u9fff]+")
CAPITALISED = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z]+(?:\.com)?(?: [A-Z][A-Za-z]+)*")
CODE = re.compile(
    r"(?<![a-z\d])(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{32,}"
    r"|[a-z\d][\w.+-]{0,63}@[a-z\d-]+(?:\.[a-z\d-]+)+"
    rf"|(?!{CURRENCY}\d|[qh][1-4]\b|top-?\d)(?:[a-z]+[-_]){{0,3}}[a-z]+[-_]?\d(?:[-_]?[a-z\d])*)",
    re.ASCII,
)
"""A UUID, a digest, an e-mail address, or an id such as INV-7, in folded text."""
_IRREGULAR = dict(pair.split(":") for pair in LISTS["irregular"].split())


@lru_cache(maxsize=1000)
def cue(name: str, folded: str) -> bool:
    return CUES[name].search(folded.lstrip(" ,.:;!-(\"'")) is not None


def is_past(word: str) -> bool:
    return word in _IRREGULAR or (len(word) > 3 and word.endswith("ed") and word[-3:] != "eed")


@lru_cache(maxsize=10_000)
def stem(word: str) -> str:
    """The same for "submit", "submits", "submitted" and "submitting"."""
    word = re.sub(r"(?<=..)ie[sd]$", "y", _IRREGULAR.get(word, word))
    word = re.sub(r"(?<=..)(?:(?<!e)ed|ing|es|(?<!s)s)$", "", word)
    return re.sub(r"(?<=..)e$|(?<=(.))\1$", "", word)


def tokens(text: str) -> tuple[str, ...]:
    """Words, runs of digits and single Chinese characters: INV-7 and "inv 7" have the same."""
    return tuple(TOKEN.findall(fold(plain(text))))


@lru_cache(maxsize=10_000)
def spaced(key: str) -> str:
    """A key or a tool's name as folded words: createContact becomes "create contact"."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", key))


class Lexicon:
    """Finds the entries of some word lists in folded text. The longest entry at a place wins."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        self.entries = {
            tuple(map(stem, tokens(entry))): meaning
            for meaning, entries in lists.items()
            for entry in entries.split()
        }
        self._longest = max(map(len, self.entries))

    def find(self, folded: str) -> Iterator[tuple[int, int, str | None]]:
        """The start, end and meaning of each entry, and of each other token, which has none."""
        found = list(TOKEN.finditer(folded))
        stems, at = tuple(stem(token[0]) for token in found), 0
        while at < len(found):
            sizes = range(min(self._longest, len(found) - at), 1, -1)
            size = next((n for n in sizes if stems[at : at + n] in self.entries), 1)
            meaning = self.entries.get(stems[at : at + size])
            yield found[at].start(), found[at + size - 1].end(), meaning
            at += size

    def meanings(self, folded: str) -> set[str]:
        return {meaning for _, _, meaning in self.find(folded) if meaning}

    def rest(self, folded: str) -> list[str]:
        """The tokens that are in no entry."""
        return [folded[start:end] for start, end, meaning in self.find(folded) if not meaning]

    def strip(self, text: str) -> str:
        """`text` from its first token that is in no entry to its last."""
        rest = [(start, end) for start, end, meaning in self.find(fold(text)) if not meaning]
        return text[rest[0][0] : rest[-1][1]] if rest else ""


ACTIONS = Lexicon(LISTS["actions"])
ACTION_NOUNS = Lexicon(LISTS["action_nouns"])
HARMLESS = {kind: Lexicon({kind: words}) for kind, words in LISTS["harmless"].items()}
ZH_VERBS = Lexicon({"harmless": " ".join(LISTS["harmless"].values())} | LISTS["actions"])
_NO_OBJECT = Lexicon({"function": LISTS["ordinary"]["function"]} | LISTS["actions"])
STATES = Lexicon(LISTS["states"])
THINGS = Lexicon(LISTS["things"])
SYNONYMS = Lexicon(LISTS["synonyms"])
ORDINARY = Lexicon(
    {
        f"{group} {meaning}": entries
        for group in ("ordinary", "harmless", "actions", "states", "things", "synonyms")
        for meaning, entries in LISTS[group].items()
    }
)
ACTION_NAMES = frozenset(LISTS["actions"])
WEIGHTY_ACTIONS = frozenset(LISTS["weighty_actions"].split())
DISTINCT_MEASURES = frozenset(LISTS["distinct_measures"].split())
_SAME = {
    tokens(entry): [*map(tokens, entries.split())]
    for entries in (LISTS["synonyms"] | LISTS["translations"]).values()
    for entry in entries.split()
}
_FILLER = frozenset(map(stem, LISTS["ordinary"]["filler"].split()))


def other_words(name: tuple[str, ...]) -> list[tuple[str, ...]]:
    return _SAME.get(name, [])


def content_of(folded: str) -> set[str]:
    """The stems of a clause's words, but for its grammar and its listed verbs."""
    return set(map(stem, _NO_OBJECT.rest(folded)))


@lru_cache(maxsize=1000)
def states_in(folded: str, is_status: bool = False) -> frozenset[str]:
    """What a key or a line says has happened: "approved", but not "not approved" or "approval".

    A status may be any word.
    """
    states = STATES.meanings(folded)
    for start, end, action in ACTIONS.find(folded):
        word = folded[start:end]
        before = re.split(r"[,;.]", folded[max(0, start - 30) : start])[-1]
        if word.isascii():
            happened = is_past(word.split()[0]) or folded == f"{word} date"
        else:
            happened = bool(action) and (is_status or "已" in before or "成功" in folded[end:][:2])
        if is_status and word == folded:
            happened = True
        if happened and not (cue("negation", before) or cue("unreal", before)):
            states.add(action or stem(word))
    return frozenset(states)


def measures_in(folded: str) -> Iterator[tuple[int, int, str]]:
    """The words that may say what a figure measures, in the form in which they are compared."""
    for start, end, meaning in SYNONYMS.find(folded):
        word = stem(folded[start:end])
        if meaning or (word.isascii() and word.isalpha() and word not in _FILLER):
            yield start, end, meaning or word


@lru_cache(maxsize=10_000)
def measure_of(key: str) -> frozenset[str]:
    return frozenset(word for _, _, word in measures_in(spaced(key)))


@lru_cache(maxsize=1000)
def codes_of(sign: str) -> frozenset[str]:
    """The currencies that a sign may stand for: ¥ for CNY or JPY, but 元 only for CNY."""
    if not re.fullmatch(CURRENCY, sign):
        return frozenset({sign.upper()})
    homes = ("JPY", "SGD", "AUD", "CAD", "HKD", "NZD") if sign != "元" else ()
    return frozenset(code for home in ("", *homes) for code in currencies_of(sign, home))


def with_related(actions: set[str], relation: str) -> set[str]:
    return actions.union(*(LISTS[relation].get(action, "").split() for action in actions))
