"""Whether a run may still act. Revoking a run revokes its descendants too."""

import sqlalchemy as sa

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.orchestrator.calls import RunRevoked
from counterfoil_runtime.ledger import Db
from orchestrator.records.run_rows import RunRow
from orchestrator.tables import runs


async def require_authority(db: Db, run: RunRow, *, hold: bool = False) -> None:
    """With `hold`, a revocation waits for the end of the caller's transaction."""
    lineage = sa.select(runs.c.revoked).where(runs.c.id.in_((*run.ancestors, run.id)))
    if any(await db.values(lineage.with_for_update(read=True) if hold else lineage)):
        raise RunRevoked(Text("The run was revoked."))
