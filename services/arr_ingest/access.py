"""Who may see and send which property's data, and what a file made from it must carry."""

from collections.abc import Iterable
from datetime import date
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor, revenue_role
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.refusals import Forbidden, NotFound
from counterfoil_contracts.services import ARR_INGEST


def may_read(actor: Actor, property: str) -> bool:
    return actor.holds(revenue_role(property))


def may_send(actor: Actor, properties: Iterable[str]) -> bool:
    return actor.holds("upload") or all(may_read(actor, property) for property in properties)


def readable(actor: Actor, property: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    return sa.true() if actor.holds("revenue") else property.in_(actor.own_properties())


def require_reader(actor: Actor, property: str) -> None:
    """Another hotel's account learns nothing, not even that the property exists."""
    if not may_read(actor, property):
        raise NotFound(f"You have no property {property}.")


def require_sender(actor: Actor, properties: Iterable[str]) -> None:
    if not may_send(actor, properties):
        raise Forbidden("This export is of a property that your roles don't cover.")


def version_receipt(version_id: int) -> str:
    return f"daily-version:{version_id}"


def job_receipt(job_id: UUID) -> str:
    return f"job:{job_id}"


def version_origin(
    version_id: int, property: str, business_date: date, version_no: int, *, names: bool
) -> Origin:
    """Totals may be shared with anyone. What holds guests' `names` stays within the role."""
    return Origin(
        issuer=ARR_INGEST,
        receipt_id=version_receipt(version_id),
        label=f"{property} {business_date}, version {version_no}",
        roles=(revenue_role(property),) if names else (),
    )
