"""The receipts of a hotel's data, and the origins of files made from it."""

from datetime import date
from uuid import UUID

from counterfoil_contracts.actors import revenue_role
from counterfoil_contracts.artifact_store import Origin
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.services import ARR_INGEST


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
