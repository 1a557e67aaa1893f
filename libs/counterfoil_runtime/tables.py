"""The runtime's own tables, which every service's schema has."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSON

from counterfoil_runtime.ledger import Timestamp, column, new_metadata

metadata = new_metadata()

inbox = sa.Table(
    "inbox",
    metadata,
    column("scope", sa.Text, primary_key=True),  # a command's account, or an event's consumer
    column("id", sa.Uuid, primary_key=True),
    column("fingerprint", sa.Text),
    column("reply", sa.Text),
    column("handled_at", Timestamp, server_default=sa.func.now(), index=True),
)

outbox = sa.Table(
    "outbox",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("subject", sa.Text),
    column("envelope", sa.Text),
    column("created_at", Timestamp, server_default=sa.func.now()),
    column("round", sa.Integer, server_default="0"),  # goes up when the stream is recreated
    column("stream_seq", sa.BigInteger, nullable=True),
    column("connection_id", sa.Uuid, nullable=True),  # the NATS connection that published it
    column("published_at", Timestamp, nullable=True, index=True),
    sa.Index(None, "connection_id", "published_at"),
    sa.Index(None, "connection_id", "stream_seq"),
)

tasks = sa.Table(
    "tasks",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("kind", sa.Text),
    column("key", sa.Text, nullable=True),
    column("party", sa.Text, server_default=""),
    column("body", JSON),
    column("trace", JSON),
    column("due_at", Timestamp, server_default=sa.func.now()),  # while leased: the lease's end
    column("lease_no", sa.Integer, server_default="0"),
    column("tries", sa.Integer, server_default="0"),
    column("error", sa.Text, nullable=True),
    column("parked_at", Timestamp, nullable=True),
    sa.UniqueConstraint("kind", "key"),
    sa.Index(None, "kind", "due_at", postgresql_where=sa.text("parked_at IS NULL")),
    sa.Index(None, "kind", "party", "due_at", postgresql_where=sa.text("parked_at IS NULL")),
)
