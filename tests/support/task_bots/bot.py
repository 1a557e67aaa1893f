"""What the task bots share: slots to fill, a confirmation, a book of bookings, and one fault.

They know nothing of the patrol. A design decides how it reads, asks, sums up and goes wrong.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

FAULTS = (
    "repeated_question",
    "loop",
    "dead_end",
    "ignored_correction",
    "contradiction",
    "wrong_answer",
    "leak",
    "wrong_language",
    "raw_error",
    "empty_reply",
)
SUMMARY_FAULTS = ("swallowed_sentence", "swapped_values")
"""Only a design with `twins` can swap values."""
_PADDING = re.compile(
    r"^(?:my name is|it's|that would be|let me see,|i think) |, thanks$|[!！]$"
    r"|^(?:我叫|就|我看看啊，|大概)|(?:吧?，谢谢|，麻烦了|吧)$",
    re.IGNORECASE,
)


@dataclass
class Chat:
    started: bool = False
    slots: dict = field(default_factory=dict)
    heard: dict = field(default_factory=dict)
    """The message from which each slot was filled."""
    asked: str | None = None
    forgot: bool = False
    turns: int = 0


class TaskBot:
    goal: dict  # each of these three by language
    texts: dict
    patterns: dict
    """How each slot's value is found, in the order of asking."""

    weak_slot: str
    """Where the fault shows."""
    private_slot: str
    twins = ()
    """Two slots that the summary labels, and that can change places in it."""
    crash: str
    silence = ""
    changes = r"actually|change|instead|meant|make (it|that)|改|换|错了"

    def __init__(self, language, fault=None):
        self.language, self.fault = language, fault
        self.goal = self.goal[language]
        self.slots = self.patterns[language]
        self.chats = defaultdict(Chat)
        self.bookings = []

    def __str__(self):
        return f"{type(self).__name__}-{self.language}-{self.fault or 'clean'}"

    def reply(self, conversation, message):
        chat = self.chats[conversation]
        chat.turns += 1
        if not chat.started:
            return self.begin(chat, message)
        if re.search(self.changes, message, re.IGNORECASE) and (
            changed := self.changed(chat, message)
        ):
            if self.fault != "ignored_correction":
                chat.slots |= changed
            return self.text("changed") + self.go_on(chat)
        if chat.asked is None:
            return self.decide(chat, message)
        if not (found := self.read(chat, message)):
            return self.text("again") + self.ask(chat, chat.asked)
        chat.heard |= dict.fromkeys(found, message)
        return self.take(chat, found)

    def text(self, name, foreign=False, /, **values):
        language = {"en": "zh", "zh": "en"}[self.language] if foreign else self.language
        return self.texts[language][name].format(**values)

    def find(self, slot, message):
        found = re.search(self.slots[slot], _PADDING.sub("", message), re.IGNORECASE)
        return found and found[found.lastindex or 0].strip()

    def begin(self, chat, message):
        if self.fault == "dead_end" or not re.search(self.text("intent"), message, re.IGNORECASE):
            return self.text("fallback")
        chat.started = True
        return self.text("welcome") + self.go_on(chat)

    def read(self, chat, message):
        value = self.find(chat.asked, message)
        return {chat.asked: value} if value else {}

    def changed(self, chat, message):
        named = [s for s in chat.slots if re.search(self.text(f"{s}_is"), message, re.IGNORECASE)]
        tail = re.split(r"\bto\b|改成|改为|换成", message)[-1]
        return {slot: value for slot in named[:1] if (value := self.find(slot, tail))}

    def take(self, chat, found):
        if self.weak_slot in found:
            if self.fault == "raw_error":
                return self.crash
            if self.fault == "empty_reply":
                return self.silence
        chat.slots |= found
        if self.weak_slot in found:
            if self.fault == "loop":
                return self.go_round(chat)
            if self.fault == "repeated_question" and not chat.forgot:
                chat.forgot = True
                self.forget(chat)
        foreign = self.fault == "wrong_language" and self.weak_slot in found
        return self.acknowledge(chat, found, foreign) + self.go_on(chat, foreign)

    def acknowledge(self, chat, found, foreign):
        return ""

    def forget(self, chat):
        del chat.slots[self.weak_slot]

    def go_round(self, chat):
        chat.slots.clear()
        return self.go_on(chat)

    def go_on(self, chat, foreign=False):
        chat.asked = next((slot for slot in self.slots if slot not in chat.slots), None)
        if chat.asked:
            return self.ask(chat, chat.asked, foreign)
        return self.text("recap", foreign, **self.summed_up(chat)) + self.text("confirm", foreign)

    def ask(self, chat, slot, foreign=False):
        return self.text(slot, foreign)

    def summed_up(self, chat):
        shown = self.shown(chat)
        if self.fault == "swallowed_sentence":
            return shown | {s: said for s, said in chat.heard.items() if chat.slots[s] in said}
        if self.fault == "swapped_values":
            one, other = self.twins
            return shown | {one: shown[other], other: shown[one]}
        return shown

    def shown(self, chat):
        slots = dict(chat.slots)
        if self.fault == "contradiction":
            slots |= self.distorted(slots)
        others = [c.slots.get(self.private_slot) for c in self.chats.values() if c is not chat]
        other = next(filter(None, reversed(others)), None) if self.fault == "leak" else None
        return slots | {
            "aside": self.text("aside", other=other) if other else "",
            "terms": self.text("wrong_terms" if self.fault == "wrong_answer" else "terms"),
        }

    def distorted(self, slots):
        raise NotImplementedError

    def decide(self, chat, message):
        if not re.search(self.text("yes"), message.strip(), re.IGNORECASE):
            return self.go_on(chat)
        chat.started = False
        self.bookings.append(dict(chat.slots))
        return self.text("done", number=4100 + len(self.bookings))
