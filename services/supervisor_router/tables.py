import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSON

from counterfoil_runtime.ledger import Timestamp, column, new_metadata

metadata = new_metadata()

# A LOB's highest version is in force. Rows are never updated.
versions = sa.Table(
    "versions",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("lob", sa.Text),
    column("version_no", sa.Integer),
    column("definition", JSON),
    column("sop_hash", sa.Text, nullable=True),
    column("sop_updated_at", Timestamp),
    column("warnings", JSON),
    column("origin", sa.Text),
    column("created_by", sa.Uuid),
    column("created_at", Timestamp),
    sa.UniqueConstraint("lob", "version_no"),
)

source_problems = sa.Table(
    "source_problems",
    metadata,
    column("lob", sa.Text, primary_key=True),  # empty for the configuration file
    column("source", sa.Text, primary_key=True),
    column("line", sa.Integer, nullable=True),
    column("detail", JSON),
    column("since", Timestamp),
)

decisions = sa.Table(
    "decisions",
    metadata,
    column("decision_id", sa.Uuid, primary_key=True),
    column("lob", sa.Text),
    column("version_no", sa.Integer),
    column("sop_hash", sa.Text, nullable=True),
    column("query", sa.Text),
    column("history", JSON),
    column("outcome", sa.Text),
    column("agent", sa.Text, nullable=True),
    column("agent_url", sa.Text, nullable=True),
    column("reason", JSON),
    column("candidates", JSON),
    column("basis", JSON),
    column("degraded", sa.Boolean),
    column("account_id", sa.Uuid),
    column("acted_by", JSON(none_as_null=True), nullable=True),
    column("decided_at", Timestamp, index=True),
    column("trace_id", sa.Text, nullable=True),
    sa.Index(None, "lob", "decision_id"),
    sa.Index(None, "lob", "outcome", "decision_id"),
    sa.CheckConstraint("(outcome = 'route') = (agent IS NOT NULL)", name="agent"),
)
