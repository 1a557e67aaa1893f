"""Parses an SOP into its two sections, its scenes and their examples."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.supervisor_router.sops import InvalidSop, SopExample
from supervisor_router.sop.examples import looks_like_example, read_example
from supervisor_router.sop.lines import SopLine, lines_of
from supervisor_router.sop.rules import SopRule, read_rules

GLOBAL_RULES, CONFLICT_RESOLUTION = SECTIONS = ("GLOBAL_RULES", "CONFLICT_RESOLUTION")

_TAG = re.compile(r"[\[［【]\s*([A-Za-z][\w -]*?)\s*[\]］】](?!\()")
_SCENE = re.compile(r"(?:场景|scene|scenario)\s*[\d一二三四五六七八九十]+\s*[:：]", re.IGNORECASE)
_TITLE_CHARACTERS = 100


@dataclass
class Scene:
    heading: SopLine
    title: str | None = None
    """None for the lines between a section's heading and its first scene."""
    prose: list[SopLine] = field(default_factory=list)
    examples: list[SopExample] = field(default_factory=list)

    def ends_at(self, line: SopLine) -> bool:
        """A deeper heading, such as "Examples", is part of this scene."""
        deepest = self.heading.heading_level if self.title else 6
        return bool(_SCENE.match(line.text)) or 0 < line.heading_level <= deepest


@dataclass
class Outline:
    sections: dict[str, str] = field(default_factory=dict)
    global_rules: Scene | None = None
    scenes: list[Scene] = field(default_factory=list)
    examples: list[SopExample] = field(default_factory=list)
    rules: list[SopRule] = field(default_factory=list)
    unread: list[SopLine] = field(default_factory=list)


def read_sop(markdown: str, *, strict: bool = True) -> Outline:
    """Raises `InvalidSop`. A missing section is an error only if `strict`."""
    markdown = re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff"))
    outline, starts, scene = Outline(), dict[str, int](), None
    for line in lines_of(markdown):
        if tag := _tag_of(line, starts):
            starts[tag], scene = line.number, Scene(line)
            if tag == GLOBAL_RULES:
                outline.global_rules = scene
            else:
                outline.scenes.append(scene)
        elif scene is None or line.fenced:
            if looks_like_example(line.text):
                outline.unread.append(line)
        elif example := read_example(line.text, line.number, scene.title):
            scene.examples.append(example)
            outline.examples.append(example)
        elif looks_like_example(line.text):
            outline.unread.append(line)
        elif scene is not outline.global_rules and scene.ends_at(line):
            outline.scenes.append(scene := Scene(line, line.text[:_TITLE_CHARACTERS]))
        elif not line.heading_level:
            scene.prose.append(line)
            outline.rules += read_rules(line.text, line.number, scene.title)

    lines = markdown.rstrip().split("\n")
    for tag, (start, end) in zip(starts, pairwise([*starts.values(), len(lines) + 1]), strict=True):
        outline.sections[tag] = "\n".join(lines[start : end - 1]).strip()
    for tag in SECTIONS:
        if strict and tag not in starts:
            expected = starts.get(CONFLICT_RESOLUTION, len(lines) if starts else 1)
            raise InvalidSop.at(
                expected, Text('the section [{tag}] is missing. Add "## [{tag}]".', tag=tag)
            )
    return outline


def _tag_of(line: SopLine, seen: dict[str, int]) -> str | None:
    found = _TAG.search(line.text)
    if not found or line.fenced:
        return None
    tag = re.sub(r"[ -]", "_", found[1].upper())
    alone = found[0] == line.text.rstrip(":： ")
    if tag not in SECTIONS:
        if (line.heading_level and found.start() == 0) or (alone and found[1].isupper()):
            raise InvalidSop.at(
                line.number,
                Text(
                    "[{tag}] is not supported. "
                    "The sections are [GLOBAL_RULES] and [CONFLICT_RESOLUTION].",
                    tag=found[1][:40],
                ),
            )
        return None
    if not (line.heading_level or alone):
        return None
    if tag in seen:
        raise InvalidSop.at(
            line.number,
            Text("[{tag}] already began on line {line}. Join the two.", tag=tag, line=seen[tag]),
        )
    return tag
