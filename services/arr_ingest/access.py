"""Who may read and send each property's data, and the origins of files made from it."""

from collections.abc import Iterable
from datetime import date
from uuid import UUID

import sqlalchemy as sa

from counterfoil_contracts.actors import Actor, revenue_role
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Forbidden, NotFound
from counterfoil_contracts.services import ARR_INGEST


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


def version_receipt(version_id: int) -> str:
    return f"daily-version:{version_id}"


def snapshot_receipt(snapshot_id: int) -> str:
    return f"snapshot:{snapshot_id}"


def job_receipt(job_id: UUID) -> str:
    return f"job:{job_id}"


def version_origin(
    version_id: int, property: str, business_date: date, version_no: int, *, names: bool
) -> Origin:
    """A file of totals may be shared with anyone. One with guests' `names` needs the role."""
    return Origin(
        issuer=ARR_INGEST,
        receipt_id=version_receipt(version_id),
        # Not translated: a file may rest on two thousand days, which must fit in one message.
        label=Text.verbatim(f"{property} {business_date}, version {version_no}"),
        roles=(revenue_role(property),) if names else (),
    )


def snapshot_origin(snapshot_id: int, property: str, as_of: date, version_no: int) -> Origin:
    return Origin(
        issuer=ARR_INGEST,
        receipt_id=snapshot_receipt(snapshot_id),
        label=Text.verbatim(f"{property} History and Forecast {as_of}, version {version_no}"),
    )
