"""Who may read and send each property's data."""

from collections.abc import Iterable

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor, revenue_role
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Forbidden, NotFound


def may_read(actor: Actor, property: str) -> bool:
    return actor.holds(revenue_role(property))


def may_send(actor: Actor, properties: Iterable[str]) -> bool:
    return actor.holds("upload") or all(may_read(actor, property) for property in properties)


def readable(actor: Actor, property: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    return sa.true() if actor.holds("revenue") else property.in_(actor.own_properties())


def require_reader(actor: Actor, property: str) -> None:
    """Answers 404, so that another hotel's account can't tell that the property exists."""
    if not may_read(actor, property):
        raise no_property(property)


def no_property(property: str) -> NotFound:
    return NotFound(Text("You have no property {property}.", property=property))


def require_sender(actor: Actor, properties: Iterable[str]) -> None:
    if not may_send(actor, properties):
        raise Forbidden(Text("This export is of a property that your roles don't cover."))
