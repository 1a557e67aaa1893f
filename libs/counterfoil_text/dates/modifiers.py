"""Applies the words beside a date that change it: "a week from Friday", "end of March", 去年国庆.

A date whose modifier can't be worked out becomes vague, so that it is never read without it.
"""

import re
from dataclasses import replace
from typing import Any

from counterfoil_text.dates.grammar import GRAMMAR, DateExpression, compiled

_LONGEST_MODIFIER = 60
_MODIFIERS = {
    name: {side: compiled(pattern) for side, pattern in sides.items()}
    for name, sides in GRAMMAR["modifiers"].items()
}


def with_modifiers(expressions: list[DateExpression], text: str) -> list[DateExpression]:
    done: list[DateExpression] = []
    for said in expressions:
        taken = done[-1].end if done else 0
        if said.start < taken:  # it is part of the last one's modifier: the 前3天 of 5月1日前3天
            done[-1].end = max(taken, said.end)
        elif said.so_far or said.shift is not None:
            done.append(said)
        else:
            done.append(_modified(said, text, max(taken, said.start - _LONGEST_MODIFIER)))
    return done


def _modified(said: DateExpression, text: str, earliest: int) -> DateExpression:
    for name in ("offset", "unknown") if said.is_one_day else _MODIFIERS:
        before, after = _MODIFIERS[name]["before"], _MODIFIERS[name].get("after")
        if words := before.search(text, earliest, said.start):
            return replace(said, start=words.start(), **_effect(name, words, said))
        if words := after and after.match(text, said.end):
            return replace(said, end=words.end(), **_effect(name, words, said))
    return said


def _effect(modifier: str, words: re.Match[str], said: DateExpression) -> dict[str, Any]:
    if modifier == "offset" and said.is_one_day and not said.step:
        count = int(words["ahead"].replace("a", "1")) * (-1 if words["earlier"] else 1)
        step: dict[str, Any] = {"unit": words["unit"], "ahead": count}
        return {"step": DateExpression(*words.span(), **step)}
    return {"vague": True, "end_of": modifier == "end", "fallback": False}
