"""Adds, changes and removes some of a LOB's agents, and says what else that would cost."""

from collections.abc import Sequence

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest, NotFound
from counterfoil_contracts.supervisor_router.lobs import MAX_AGENTS, Card, EditAgents, LobChanged
from counterfoil_contracts.supervisor_router.sops import SopWarning
from counterfoil_contracts.validation import invalid_field
from supervisor_router.definition import Definition
from supervisor_router.engine.builder import fit
from supervisor_router.sop.review import review


def edited(live: Definition, seen: Definition, edit: EditAgents) -> Definition:
    """`seen` is the version that the edit began from. Other agents may have changed since."""
    now, then = ({card.name: card for card in each.agents} for each in (live, seen))
    for name in edit.remove:
        if now.get(name) != then.get(name):
            raise LobChanged(
                Text(
                    "{agent} was changed or removed after you began. Look at it, and try again.",
                    agent=name,
                )
            )
        if name not in now:
            raise NotFound(Text("{lob} has no agent {agent}.", lob=edit.lob, agent=name))
    _check_names_are_free(edit.add, [name for name in now if name not in edit.remove])

    added = {card.name: card for card in edit.add}
    kept = {name: card for name, card in now.items() if name in added or name not in edit.remove}
    if not 0 < len(agents := tuple((kept | added).values())) <= MAX_AGENTS:
        raise InvalidRequest(
            Text("A LOB has at least one agent, and at most {limit}.", limit=MAX_AGENTS)
        )
    return live.with_agents(agents)


def losses(before: Definition, after: Definition) -> list[SopWarning]:
    """The calibration that the edit drops, and the lines and corrections that it leaves idle."""
    found = []
    if before.calibration and not after.calibration:
        detail = Text("The calibration is dropped, because the set of agents changes.")
        found.append(SopWarning(code="calibration_replaced", detail=detail))
    if set(before.names()) - set(after.names()):
        already = _pointing_at_nobody(before)
        found += [warning for warning in _pointing_at_nobody(after) if warning not in already]
    return found


def _pointing_at_nobody(definition: Definition) -> list[SopWarning]:
    # Only the names matter here, and a router of bare names is quick to fit.
    bare = tuple(Card(name=name) for name in definition.names())
    named = Definition(agents=bare, sop=definition.sop, corrections=definition.corrections)
    warnings = review(named, fit(named, encode=None), has_model=True)
    return [warning for warning in warnings if warning.code == "unknown_agent"]


def _check_names_are_free(cards: Sequence[Card], names: Sequence[str]) -> None:
    taken = {name.casefold(): name for name in names}
    for place, card in enumerate(cards):
        if name := taken.get(card.name.casefold()):
            cause = Text("there is already an agent named {name}", name=name)
            raise invalid_field(f"add.{place}.name", cause)
