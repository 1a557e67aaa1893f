"""Two mentions that are one: "the day after 5 March", "3月5日那周", "last year's March"."""

from dataclasses import replace

from counterfoil_text.mentions import JOINS, Mention


def anchored(mentions: list[Mention], text: str) -> list[Mention]:
    merged: list[Mention] = []
    for mention in mentions:
        if merged and (both := _as_one(merged[-1], mention, text)):
            merged[-1] = replace(both, start=merged[-1].start, end=mention.end)
        else:
            merged.append(mention)
    return merged


def _as_one(one: Mention, next: Mention, text: str) -> Mention | None:
    if not JOINS["attached"].fullmatch(text[one.end : next.start].strip()):
        return None
    a_year = one.unit == "year" and one.back is not None and not one.to_date
    if a_year and (next.month or next.quarter):
        return replace(next, years_back=one.back)
    for step, anchor, join in ((one, next, "leads"), (next, one, "trails")):
        leans = step.shift is not None and JOINS[join].search(text[step.start : step.end])
        if leans and step.unit and anchor.shift is None:
            return replace(anchor, beside=step)
    return None
