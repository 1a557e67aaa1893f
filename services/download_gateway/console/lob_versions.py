"""Compares versions of a LOB: to show what a restore changes, and to let edits pass each other."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from counterfoil_contracts.supervisor_router.lobs import Card, GetLob, Lob, LobWithSop
from download_gateway.http.caller import Caller

_CONTEXT_LINES = 2


class ChangedLine(NamedTuple):
    change: Literal["kept", "removed", "added"]
    number: int
    text: str


class ChangedAgent(NamedTuple):
    name: str
    before: Card | None
    after: Card | None


def changed_agents(before: Lob, after: Lob) -> list[ChangedAgent]:
    old, new = ({card.name: card for card in lob.agents} for lob in (before, after))
    pairs = (ChangedAgent(name, old.get(name), new.get(name)) for name in old | new)
    return [pair for pair in pairs if pair.before != pair.after]


def changed_lines(before: LobWithSop, after: LobWithSop) -> list[list[ChangedLine]]:
    """Each passage of the SOP that differs, with the lines around it."""
    old, new = sop_lines(before), sop_lines(after)

    def lines(kind: str, old_lines: range, new_lines: range) -> Iterator[ChangedLine]:
        if kind != "equal":
            yield from (ChangedLine("removed", at + 1, old[at]) for at in old_lines)
        for at in new_lines:
            yield ChangedLine("kept" if kind == "equal" else "added", at + 1, new[at])

    return [
        [line for kind, i, j, k, m in passage for line in lines(kind, range(i, j), range(k, m))]
        for passage in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES)
    ]


def sop_lines(lob: LobWithSop) -> list[str]:
    """Split as the router numbers them, which `str.splitlines` would not."""
    text = lob.sop.raw_content.removeprefix("\ufeff") if lob.sop else ""
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n").split("\n") if text else []


async def version_to_replace(
    caller: Caller, lob: str, seen: int, part: Callable[[Lob], object]
) -> int:
    """The live version if `part` is as it was in version `seen`, so no other change is in the way.

    Otherwise it is `seen`, which the router refuses to replace.
    """
    live = await caller.ask(GetLob(lob=lob))
    if seen >= live.version_no:
        return seen
    then = await caller.ask(GetLob(lob=lob, version_no=seen))
    return live.version_no if part(then) == part(live) else seen
