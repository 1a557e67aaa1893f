"""Splits a reply into its options, its sentences, and the sentences that ask for something."""

import re

from exploration_patrol.explorer.lexicon import CUES, fold, has
from exploration_patrol.explorer.options import split_options

_SENTENCE_END = re.compile(r"(?<=[!?。;\n~])|(?<=\.) |(?<=[\U0001f600-\U0001f64f])(?=\w)")
_ASIDE = re.compile(rf"(?:{CUES['aside'].pattern})(?:[^,.;!?。)\n]|[.,](?=\w))*")
_EXAMPLES = re.compile(rf"(?:{CUES['aside'].pattern})[^.!?。\n]*[,、/][^.!?。\n]*")
_BUTTON = re.compile(r"[\[【]([^\[\]【】/\n]{2,30})[\]】]")
_TABLE_ROW = re.compile(r"^\| ?([^|\n]+?) ?\| ?([^|\n]+?) ?\|$", re.MULTILINE)
_BULLET = r"\n+ ?(?:[-*•·]|\d[.)、]) ?"
_LIST = re.compile(rf"(?P<lead>[^\n.!?。]{{1,200}}):(?P<items>(?:{_BULLET}[^\n]+){{2,}})")


class ParsedReply:
    def __init__(self, reply: str) -> None:
        self.reply = reply
        self.text = fold(reply)
        prose = _LIST.sub(_as_one_request, _TABLE_ROW.sub(r"\1: \2", self.text))
        body, self.options = split_options(prose)
        self.buttons: list[str] = _BUTTON.findall(body)
        self.body = _ASIDE.sub("", body)
        self.examples = _EXAMPLES.findall(body)
        self.sentences = [s.strip() for s in _SENTENCE_END.split(self.body) if re.search(r"\w", s)]
        self.requests = [sentence for sentence in self.sentences if _requests(sentence)]

    def has(self, cue: str) -> bool:
        return has(cue, self.body)

    @property
    def is_empty(self) -> bool:
        return not self.text.strip(" \n.…\u200b\ufeff")

    @property
    def is_broken(self) -> bool:
        return self.is_empty or has("raw_error", self.text)

    @property
    def asks_outright(self) -> bool:
        """A statement can say what is needed, or contain a word such as 多少, without asking."""
        bare = (CUES["necessity"].sub("", sentence) for sentence in self.requests)
        return any(each.endswith(("?", ":")) or has("request", each) for each in bare)

    @property
    def is_refusal(self) -> bool:
        return self.has("rejection") or self.has("fallback")

    def as_written(self, word: str) -> str:
        """A folded word, in the case that the target gave it."""
        found = re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", self.reply, re.IGNORECASE)
        return found[0] if found else word


def _as_one_request(listed: re.Match[str]) -> str:
    """Joins a list of details that the target asks for, so that it isn't read as a menu."""
    if not has("request", listed["lead"]) or has("choice", listed["lead"]):
        return listed[0]
    items = (item.strip(" ?.。;") for item in re.split(_BULLET, listed["items"]) if item)
    return f"{listed['lead']} {', '.join(items)}"


def _requests(sentence: str) -> bool:
    if sentence.endswith(("?", ":")) or has("request", sentence):
        return True
    return not sentence.isascii() and has("open_question", sentence)
