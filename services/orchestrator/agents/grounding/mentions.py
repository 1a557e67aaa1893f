"""Finds the names, dates and figures of a sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from counterfoil_text import (
    DateSpan,
    Days,
    IdentifierSpan,
    NumberSpan,
    ReadingPolicy,
    Span,
    TimeSpan,
    fold,
    read_spans,
)
from counterfoil_text.calendar import month_end, moved
from counterfoil_text.currencies import CURRENCY
from counterfoil_text.dates.grammar import GRAMMAR, JOINS
from counterfoil_text.dates.reader import dates_in
from counterfoil_text.normalize import HAN
from orchestrator.agents.grounding.index import Index
from orchestrator.agents.grounding.records import Name
from orchestrator.agents.grounding.result_parser import LONGEST_NAME
from orchestrator.agents.grounding.words import (
    CAPITALISED,
    CODE,
    CUES,
    ORDINARY,
    TOKEN,
    cue,
    is_past,
    other_words,
    stem,
    tokens,
)

NAME, FIGURE, DAY = "§¤¶"
LINK = re.compile(
    r"(?:https?://|www\.|/api/|sandbox:|(?<=\]\())[!#-'*-;=?-Z_a-z~]*[\w/=]", re.ASCII
)
_INSIDE_A_CODE = re.compile(r"[a-z\d]{2}|\d[-.,]\d|\d-[a-z]|[a-z]-\d")
_MONTH = re.compile(
    rf"\b(?=[A-Z][a-z]|[a-z]+:)(?!May (?:I|we)\b)(?i:{GRAMMAR['pieces']['month']})\b", re.ASCII
)
_HAN_NAME = re.compile(rf"(?<![§¤\u3400-\u9fff]){HAN}{{2,12}}?(?={CUES['after_a_name'].pattern})")


@dataclass(frozen=True)
class Mention:
    """A name or a date."""

    start: int
    text: str
    kind: str
    names: frozenset[Name] = frozenset()
    """The names in the results that it may stand for. An invented one has none."""
    days: tuple[Days, ...] = ()
    is_one_end: bool = False

    @property
    def is_day(self) -> bool:
        return self.kind == DAY

    @property
    def is_id(self) -> bool:
        return cue("id_key", self.kind)

    @property
    def is_invented(self) -> bool:
        return not self.names and not self.is_day


def mentions_in(sentence: str, index: Index) -> tuple[str, list[Mention], list[Span[Any]]]:
    """The folded sentence with placeholders, its names and dates in order, and its figures."""
    text = LINK.sub(lambda link: " " * len(link[0]), re.sub("[§¤¶]", " ", sentence))
    # Each reader sees only what the earlier ones have left.
    mentions = list(_known_names(text, index))
    text = _masked(text, mentions)
    codes = (code.span() for code in CODE.finditer(fold(text)))
    mentions += [Mention(start, text[start:end], "id") for start, end in codes]
    text = _masked(text, mentions)
    dates: list[DateSpan] = []
    figures: list[Span[Any]] = []
    for span in read_spans(text, index.today):
        if isinstance(span, DateSpan):
            dates.append(span)
        elif isinstance(span, IdentifierSpan) or _is_an_id(span.start, span.text, text):
            mentions.append(Mention(span.start, span.text, "id"))
        elif _is_a_figure(span, text):
            figures.append(span)
    mentions += _days(_with_months(dates, text, index), fold(text))
    text = _masked(text, [*mentions, *(Mention(span.start, span.text, FIGURE) for span in figures)])
    mentions += _invented_names(text, index)
    return fold(_masked(text, mentions)), sorted(mentions, key=lambda each: each.start), figures


def _masked(text: str, mentions: list[Mention]) -> str:
    characters = list(text)
    for mention in mentions:
        mark = mention.kind if mention.kind in (DAY, FIGURE) else NAME
        characters[mention.start : mention.start + len(mention.text)] = mark * len(mention.text)
    return "".join(characters)


def _known_names(text: str, index: Index) -> Iterator[Mention]:
    """At each place, the longest."""
    found = list(TOKEN.finditer(fold(text)))
    words, taken = tuple(token[0] for token in found), 0
    for at, token in enumerate(found):
        sizes = range(min(LONGEST_NAME, len(found) - at), 0, -1) if at >= taken else ()
        for size in sizes:
            form, start, end = words[at : at + size], token.start(), found[at + size - 1].end()
            names = {form} if form in index.holders else index.short_forms.get(form)
            if names and _is_a_name(text, start, end, index):
                yield Mention(start, text[start:end], index.kind_of(min(names)), frozenset(names))
                taken = at + size
                break


def _is_a_name(text: str, start: int, end: int, index: Index) -> bool:
    said = fold(text[start:end])
    edges = (text[max(0, start - 2) : start + 1][::-1], text[end - 1 : end + 2])
    if any(_INSIDE_A_CODE.match(fold(edge)) for edge in edges) or cue("never_a_name", said):
        return False
    if said.isdecimal():
        return _is_an_id(start, said, text) or (len(said) > 3 and index.is_only_an_id(said))
    form = tokens(said)
    wholes = [form, *other_words(form), *([(*form, "com")] if text[start].isupper() else [])]
    return len(said) > 1 and (any(w in index.holders for w in wholes) or bool(ORDINARY.rest(said)))


def _is_an_id(start: int, digits: str, text: str) -> bool:
    return digits.isdecimal() and cue("id_label", fold(text[max(0, start - 20) : start]))


def _is_a_figure(span: Span[Any], text: str) -> bool:
    """A small number in words is often prose: "one of them", 一下, 三亚."""
    is_a_place = text[: span.start].endswith("第")
    if re.search(r"\d", span.text):
        return not (is_a_place or re.match(r"(?:st|nd|rd|th)\b", text[span.end :]))
    if isinstance(span, NumberSpan):
        counted = span.text.isascii() or cue("classifier", text[span.end : span.end + 1])
        return counted and span.value not in (None, 1) and not is_a_place
    return not isinstance(span, TimeSpan) and span.text not in ("一块", "一分")


def _with_months(dates: list[DateSpan], text: str, index: Index) -> list[DateSpan]:
    """Among prices, the reader takes a month's name alone for a date only after "in"."""
    found = list(dates)
    for word in _MONTH.finditer(text):
        if not any(span.start <= word.start() < span.end for span in dates):
            spans = dates_in(fold(word[0]), index.today, ReadingPolicy(bare_numbers=True))
            found += (replace(span, start=word.start(), end=word.end()) for span in spans)
    return sorted(found, key=lambda span: span.start)


def _days(spans: list[DateSpan], folded: str) -> Iterator[Mention]:
    at = 0
    while at < len(spans):
        first = last = spans[at]
        before = folded[max(0, first.start - 20) : first.start]
        if spans[at + 1 :]:
            gap = folded[first.end : spans[at + 1].start].strip()
            if JOINS["range"].fullmatch(gap) or (gap == "and" and JOINS["between"].search(before)):
                last = spans[at := at + 1]
        days = list(_readings(first))
        if last is not first:
            ends = zip(days, _readings(last), strict=False)
            days = [Days(first=one.first, last=other.last) for one, other in ends]
        is_one_end = cue("one_end", before) or cue("one_end", folded[last.end : last.end + 2])
        said = folded[first.start : last.end]
        yield Mention(first.start, said, DAY, days=tuple(days), is_one_end=is_one_end)
        at += 1


def _readings(span: DateSpan) -> Iterator[Days]:
    """With no year, 5 April may be past or to come. With no month, the 5th may be any month's."""
    has_no_month = span.written.day and not span.written.month and span.written.months_back is None
    for days in span.values:
        shifts = range(-12, 13) if has_no_month else (0, 12, -12) if days.year_guessed else (0,)
        for months in shifts:
            last = moved(days.last, "month", months)
            is_whole_month = days.count > 1 and days.last == month_end(days.last)
            first = moved(days.first, "month", months)
            yield Days(first=first, last=month_end(last) if is_whole_month else last)


def _invented_names(masked: str, index: Index) -> Iterator[Mention]:
    """Words in capitals that no tool uses, and Chinese words where a name would stand."""
    for match in CAPITALISED.finditer(masked):
        opens = not re.search(r"\w\W{0,2}$", masked[max(0, match.start() - 3) : match.start()])
        if opens and " " not in match[0] and not cue("after_a_subject", masked[match.end() :][:20]):
            continue
        if any(_is_strange(word, index) for word in ORDINARY.rest(fold(match[0]))):
            yield Mention(match.start(), match[0], "name")
    for match in _HAN_NAME.finditer(masked):
        name = ORDINARY.strip(match[0])
        if len(ORDINARY.rest(name)) > 1 and fold(name) not in index.results:
            yield Mention(match.start() + match[0].index(name), name, "name")
    for match in CUES["person"].finditer(masked):
        if ORDINARY.rest(match[0]) and fold(match[0]) not in index.results:
            yield Mention(match.start(), match[0], "name")


def _is_strange(word: str, index: Index) -> bool:
    is_common = is_past(word) or word.endswith(("ly", "ing", "tion", "ment", "ity", "ance"))
    return not (is_common or stem(word) in index.vocabulary or re.fullmatch(CURRENCY, word))
