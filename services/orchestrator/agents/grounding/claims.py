"""Finds what a clause says was done. Any verb counts, unless it is known to be harmless."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from orchestrator.agents.grounding.clauses import Clause
from orchestrator.agents.grounding.words import (
    ACTION_NOUNS,
    ACTIONS,
    HARMLESS,
    LISTS,
    WEIGHTY_ACTIONS,
    ZH_VERBS,
    cue,
    is_past,
    stem,
)

ANY = "do"
"""The action of "done", which doesn't say what was."""

Form = Literal["own", "state", "promise"]
"""Whether it is said of the speaker, of a thing, or of the future."""

_REACH = 80
_GRAMMAR = {
    name: re.compile(pattern.replace("$adverbs", LISTS["grammar"]["adverbs"]))
    for name, pattern in LISTS["grammar"].items()
}


@dataclass(frozen=True)
class Claim:
    action: str
    """A key of the list of actions, or the stem of a verb that isn't in it."""
    verb: str
    form: Form
    is_denied: bool = False

    @property
    def is_vague(self) -> bool:
        return self.action == ANY or self.action not in LISTS["actions"]


def claims_in(clause: Clause, leading: Claim | None) -> list[Claim]:
    """`leading` is the sentence's last claim so far: "I approved it and paid the vendor"."""
    text = clause.text
    if cue("done", text):
        return [Claim(ANY, text.strip(" .,;:!。-"), "own")]
    found = [*_english(text, leading), *_chinese(text, leading)] or [*_idioms(text)]
    if not found and leading and _is("another_object", text):
        return [leading]
    # Of "marked as paid", it is "paid" that says something.
    found = [claim for claim in found if claim.action != ANY] or found
    if clause.asks:
        return [claim for claim in found if claim.form == "own" and not _is("asked_of_me", text)]
    return found


def requests_in(clause: Clause) -> Iterator[Claim]:
    """The weighty actions that a person asks for, each as the claim that it was done."""
    for start, end, action in ACTIONS.find(clause.text):
        before, verb, after = _around(clause.text, start, end)
        is_a_verb = _is("imperative", before) if verb.isascii() else not _is("zh_noun", after)
        is_wanted = len(verb) > 1 and is_a_verb and not cue("negation", before)
        if action and is_wanted and action in WEIGHTY_ACTIONS:
            yield Claim(_named_by_noun(action, clause.text), verb, "own")


def _is(rule: str, text: str) -> bool:
    return _GRAMMAR[rule].search(text) is not None


def _around(text: str, start: int, end: int) -> tuple[str, str, str]:
    return text[max(0, start - _REACH) : start], text[start:end], text[end : end + _REACH]


def _english(text: str, leading: Claim | None) -> Iterator[Claim]:
    for start, end, action in ACTIONS.find(text):
        before, verb, after = _around(text, start, end)
        if not (verb.isascii() and verb[0].isalpha()) or _is("no_verb", verb + after):
            continue
        is_listed = bool(action) and action != ANY
        form = _english_form(verb.split()[0], is_listed, before, after, leading)
        if (form == "own" or _is("own_past", before)) and _is("reaches_someone", after):
            form = "own"
        elif not form or _is_harmless(verb, bool(action), form):
            continue
        is_active = form == "state" and not _is("passive", before)
        if is_active and action not in WEIGHTY_ACTIONS and _is("gives_a_figure", after):
            continue  # "The month closed at ¤"
        asserted = _GRAMMAR["asserted"].split(before)[-1]  # "Please note that it was paid"
        if form != "own" and not _is("attempt", before) and cue("unreal", asserted):
            continue
        is_denied = cue("negation", before) or cue("taken_back", after)
        yield Claim(_named_by_noun(action or stem(verb), text), verb, form, is_denied)


def _english_form(
    verb: str, is_listed: bool, before: str, after: str, leading: Claim | None
) -> Form | None:
    opens = _is("opening", before)
    if verb.endswith("ing"):
        is_a_note = opens and is_listed and _is("right_now", before + after)
        return "promise" if is_a_note or _is("under_way", before) else None
    if _is("own_future", before):
        return "promise"
    if _is("attempt", before) and (is_listed or verb in ("make", "do")):
        return "own"
    if not is_past(verb):
        goes_on = opens and is_listed and leading and leading.form == "promise"
        return "promise" if goes_on and _is("joined", before) else None
    if _is("own_past", before) or cue("for_you", before + after):
        return "own"
    if _is("passive_future", before):
        return "promise"
    if _is("passive", before):
        return "state"
    if opens and leading and _is("joined", before):
        return leading.form
    if _is("no_subject", before) and _is("object", after):  # "Raised the priority"
        return "own"
    if _is("article", before) and re.match(r" [a-z§]", after):
        return None
    # A verb that isn't listed may be an adjective, unless it is in a note or follows "has".
    is_marked = opens or _is("perfect", before) or _is("closes", after)
    return "state" if is_listed or is_marked else None


def _is_harmless(verb: str, is_listed: bool, form: Form) -> bool:
    kinds = {kind for kind, words in HARMLESS.items() if not words.rest(verb)}
    if form == "promise":
        return "speech" in kinds or ("description" in kinds and not is_listed)
    return bool(kinds - {"description"}) or (bool(kinds) and form == "state")


def _chinese(text: str, leading: Claim | None) -> Iterator[Claim]:
    last_end = None
    for start, end, action in ZH_VERBS.find(text):
        before, verb, after = _around(text, start, end)
        if verb.isascii() or not action:
            continue
        if action != "harmless" and after.startswith("的") and _is("zh_mine", before):
            yield Claim(action, verb, "own")  # 我发的邀请
        if _is("zh_noun", after) and (not _is("zh_verb_place", before) or after.startswith("的")):
            last_end = end if _is("zh_verb_place", before) else last_end
            continue
        # In 已提交付款, 付款 is the object.
        is_object = last_end is not None and not _is("zh_and", text[last_end:start])
        form = _chinese_form(verb, before, after, leading)
        if not form or (is_object and not _is("zh_completed", after)):
            continue
        last_end = end
        since_marker = before.rpartition("已")[2]
        if action == "harmless" or cue("unreal", since_marker) or _is("zh_afterwards", after):
            continue
        is_denied = cue("negation", since_marker) or cue("taken_back", after)
        yield Claim(_named_by_noun(action, text), verb, form, is_denied)
    main = _GRAMMAR["zh_aside"].sub("", text)
    if not (cue("negation", main) or cue("unreal", main)):
        yield from _unlisted(text if leading else text.lstrip(", 并"), last_end is not None)


def _unlisted(text: str, has_verb: bool) -> list[Claim]:
    """The verb is taken to be what stands before 了, or after 已, 替您 or a claim's 并."""
    verbs = (verb for verb in ZH_VERBS.find(text) if verb[2] == "harmless" or has_verb)
    known = {place for start, end, action in verbs if action for place in range(start, end)}
    for rule in ("zh_before_marker", "zh_after_marker")[: 1 if has_verb else 2]:
        for verb in _GRAMMAR[rule].finditer(text):
            if verb.end(1) - 1 not in known:
                return [Claim(verb[1], verb[1], "own" if cue("speaker", text) else "state")]
    return []


def _chinese_form(verb: str, before: str, after: str, leading: Claim | None) -> Form | None:
    said: Form = "own" if cue("speaker", before) else "state"
    if _is("zh_completed", after) or _is("zh_verdict", verb + after):
        return said
    if len(verb) == 1 and not _is("zh_verb_place", before):
        return None
    if _is("zh_past", before):
        return said
    if _is("zh_future", before):
        return "promise"
    return leading.form if leading and _is("zh_joined", before) else None


def _idioms(text: str) -> Iterator[Claim]:
    """Such as "the payment went through", "the approval failed" and "your report is ready"."""
    if cue("unreal", text):
        return
    said, action = text.strip(" .,;:!。-"), _named_by_noun(ANY, text)
    is_denied = cue("negation", text)
    idioms = {
        "file_ready": Claim("export", said, "state", is_denied),
        "sent_in": Claim("submit", said, "state"),
        "approved": Claim("approve", said, "state", is_denied),
        "still_waiting": Claim("approve", said, "state", is_denied=True),
        "will_arrive": Claim("notify" if action == ANY else action, said, "promise", is_denied),
        "succeeded": Claim(action, said, "state", is_denied),
        "failed": Claim(action, said, "state", is_denied=True),
    }
    yield from islice((claim for idiom, claim in idioms.items() if cue(idiom, text)), 1)


def _named_by_noun(action: str, text: str) -> str:
    """To make, send or process a payment is to pay, and to send for approval is to submit."""
    if action == "send" and cue("for_approval", text):
        return "submit"
    nouns = ACTION_NOUNS.meanings(_GRAMMAR["purpose"].sub("", text))
    if action == ANY:
        return min(nouns, default=action)
    moves_money = action in ("send", "issue", "book", "transfer", "post")
    return min(nouns & {"pay", "refund"}, default=action) if moves_money else action
