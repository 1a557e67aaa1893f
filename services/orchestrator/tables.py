"""The orchestrator's own tables. Each skill keeps its tables beside them, under its own history."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.dialects.postgresql import JSON as _JSON

from counterfoil_runtime.ledger import Timestamp, column, new_metadata

metadata = new_metadata()

JSON = _JSON(none_as_null=True)

conversations = sa.Table(
    "conversations",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("account_id", sa.Uuid),
    column("title", sa.Text),
    column("language", sa.Text),
    column("state", JSONB, server_default="{}"),  # by scenario, what its agent remembers
    column("earlier_run_ids", ARRAY(sa.Uuid), server_default="{}"),  # of the one it branched off
    column("last_run_id", sa.Uuid),
    column("updated_at", Timestamp),
    sa.Index(None, "account_id", "last_run_id"),
)

runs = sa.Table(
    "runs",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("account_id", sa.Uuid),
    column(
        "conversation_id",
        sa.ForeignKey(conversations.c.id, ondelete="SET NULL"),
        nullable=True,
        index=True,
    ),
    column("ancestors", ARRAY(sa.Uuid), server_default="{}"),  # the parent is the last
    column("task_id", sa.Uuid, nullable=True),
    column("agent_key_id", sa.Uuid, nullable=True, unique=True),  # while that key's calls share it
    column("requested_by", sa.Uuid),
    column("acted_by", JSON, nullable=True),  # who acts for the account, if it doesn't itself
    column("sender", sa.Text),
    column("source", sa.Text),
    column("message", sa.Text),
    column("context", JSON),
    column("review_action", sa.Text, nullable=True),
    column("review_form_values", JSON, nullable=True),
    column("language", sa.Text),
    column("status", sa.Text, server_default="running"),
    column("selected_agent", sa.Text, nullable=True),
    column("permission_level", sa.Text, server_default="read"),
    column("parse", JSON, nullable=True),
    column("route", JSON, server_default="{}"),
    column("result", JSON, server_default="{}"),
    column("error", JSON, nullable=True),
    column("budget", sa.Integer),
    column("used", sa.Integer, server_default="0"),
    column("reserved", sa.Integer, server_default="0"),
    column("tokens", sa.Integer, server_default="0"),
    column("workspace", JSON, nullable=True),  # the blob of its files
    column("checkpoint", JSON, nullable=True),  # until it has ended for good
    column("revoked", sa.Boolean, server_default=sa.false()),
    column("trace", JSON),
    column("trace_id", sa.Text, nullable=True),
    column("started_at", Timestamp),
    column("closed_at", Timestamp, nullable=True),
    sa.CheckConstraint("reserved >= 0 AND used + reserved <= budget", name="budget"),
    sa.Index(None, "account_id", "id"),
    sa.Index(None, "account_id", "status", "id"),
    sa.Index(None, "status", "id"),
    sa.Index(None, "task_id", "id", postgresql_where=sa.text("task_id IS NOT NULL")),
    sa.Index(
        None, "ancestors", postgresql_using="gin", postgresql_where=sa.text("ancestors <> '{}'")
    ),
    sa.Index(None, "closed_at", postgresql_where=sa.text("workspace IS NOT NULL")),
)

# The runs of chat clients, which name the turn before in place of a conversation.
chat_turns = sa.Table(
    "chat_turns",
    metadata,
    column("run_id", sa.ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    column("account_id", sa.Uuid),
    column("conversation_id", sa.ForeignKey(conversations.c.id, ondelete="CASCADE"), index=True),
    column("after_run_id", sa.Uuid, nullable=True),
    column("message_sha256", sa.Text),
    column("memories", JSONB),  # the conversation's state before this turn
    sa.UniqueConstraint("after_run_id", "conversation_id"),
    sa.Index(None, "account_id", "message_sha256"),
)

confirmations = sa.Table(
    "confirmations",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("run_id", sa.ForeignKey(runs.c.id, ondelete="CASCADE"), index=True),
    column("account_id", sa.Uuid),
    column("acted_by", JSON, nullable=True),
    column("tool", sa.Text),
    column("tool_type", sa.Text),
    column("arguments", JSON),
    column("expected_version", sa.BigInteger, nullable=True),
    column("summary", JSON),
    column("status", sa.Text, server_default="pending"),
    column("expires_at", Timestamp),
    column("decided_at", Timestamp, nullable=True),
    column("approver", sa.Text, nullable=True),  # the role that decides, if not the account
    column("requested_by", JSON, nullable=True),
    column("decided_by", JSON, nullable=True),
    column("note", sa.Text, server_default=""),
    column("digest", sa.Text, nullable=True),  # of the call, so that approvers are asked only once
    sa.Index(None, "account_id", "status", "expires_at"),
    sa.Index(None, "digest", unique=True, postgresql_where=sa.text("status = 'pending'")),
)

tool_calls = sa.Table(
    "tool_calls",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("run_id", sa.ForeignKey(runs.c.id, ondelete="CASCADE"), index=True),
    column("confirmation_id", sa.ForeignKey(confirmations.c.id), nullable=True, unique=True),
    column("tool_name", sa.Text),
    column("tool_type", sa.Text),
    column("permission_level", sa.Text),
    column("expected_version", sa.BigInteger, nullable=True),
    column("status", sa.Text, server_default="running"),
    column("dispatched", sa.Boolean),  # whether it may have reached the tool
    column("remote_task_id", sa.Text, nullable=True),  # once an A2A agent has begun work on it
    column("answered", sa.Boolean),  # for a call that came with no message: its run tells of it
    column("request_json", JSON, nullable=True),
    column("response_json", JSON, nullable=True),
    column("error", JSON, nullable=True),
    column("origins", JSON, server_default="[]"),
    column("files", JSON, server_default="[]"),
    column("changes", JSON, server_default="[]"),
    column("started_at", Timestamp),
    column("duration_ms", sa.Integer, nullable=True),
    column("approved_by", JSON, nullable=True),  # if not the run's account
    column("summary", JSON, nullable=True),  # of a write, in the tool's own words
)

model_calls = sa.Table(
    "model_calls",
    metadata,
    column("run_id", sa.ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    column("number", sa.Integer, primary_key=True),
    # What the model was told of its last requests, and its reply. Kept while the run may go on.
    column("exchange", JSON, nullable=True),
    column("tools", JSON),
    column("tokens", sa.Integer),
    column("error", JSON, nullable=True),
    column("objections", JSON),
    column("started_at", Timestamp),
    column("duration_ms", sa.Integer),
)

# Every receipt that a run has seen, or could have: a figure can be retyped.
run_origins = sa.Table(
    "run_origins",
    metadata,
    column("run_id", sa.ForeignKey(runs.c.id, ondelete="CASCADE"), primary_key=True),
    column("digest", sa.Text, primary_key=True),  # one receipt may come with other restrictions
    column("receipt_id", sa.Text, index=True),
    column("origin", JSON),
    column("unread", sa.Boolean, server_default=sa.false()),  # it is only in the conversation
)

# Rows for what `admin` has registered, and for what they have changed of the built-in.
capabilities = sa.Table(
    "capabilities",
    metadata,
    column("name", sa.Text, primary_key=True),
    column("kind", sa.Text),
    column("server", sa.ForeignKey("capabilities.name", ondelete="CASCADE"), nullable=True),
    column("description", sa.Text, server_default=""),
    column("level", sa.Text, nullable=True),
    column("role", sa.Text, nullable=True),
    column("active", sa.Boolean, server_default=sa.true()),
    column("reviewed", sa.Boolean, server_default=sa.true()),
    column("definition", JSON, server_default="{}"),
    column("examples", JSON, server_default="[]"),
    column("approver", sa.Text, nullable=True),
)

# Those that `admin` has created. The others are built in, or declared by skills.
roles = sa.Table(
    "roles",
    metadata,
    column("name", sa.Text, primary_key=True),
    column("description", sa.Text),
)

standing_tasks = sa.Table(
    "standing_tasks",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("name", sa.Text),
    column("routine", sa.Text, nullable=True),
    column("steps", JSON, server_default="[]"),
    column("message", sa.Text),
    column("lob", sa.Text, nullable=True),
    column("cron", sa.Text, nullable=True),
    column("time_zone", sa.Text),
    column("event", sa.Text, nullable=True),
    column("account_id", sa.Uuid),
    column("acted_by", JSON, nullable=True),  # who made it, if not the account that it runs as
    column("notify_role", sa.Text, nullable=True),
    column("active", sa.Boolean),
    column("next_at", Timestamp, nullable=True),
    sa.CheckConstraint("(cron IS NULL) <> (event IS NULL)", name="one_trigger"),
)

webhooks = sa.Table(
    "webhooks",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("url", sa.Text),
    column("events", ARRAY(sa.Text)),
    column("secret", sa.Text),  # not a hash, since it signs each delivery
    column("created_at", Timestamp),
)

webhook_deliveries = sa.Table(
    "webhook_deliveries",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("webhook_id", sa.ForeignKey(webhooks.c.id, ondelete="CASCADE")),
    column("event_id", sa.Uuid),
    column("event_type", sa.Text),
    column("body", sa.Text),
    column("status", sa.Text),
    column("tries", sa.Integer, server_default="0"),
    column("last_error", JSON, nullable=True),
    column("created_at", Timestamp),
    column("queued_at", Timestamp),  # when it was made, or last sent again by hand
    column("last_try_at", Timestamp, nullable=True),
    column("next_try_at", Timestamp, nullable=True),
    sa.UniqueConstraint("webhook_id", "event_id"),
    sa.CheckConstraint("(status = 'pending') = (next_try_at IS NOT NULL)", name="next_try"),
    sa.Index(None, "webhook_id", "id"),
    sa.Index(None, "webhook_id", "status", "id"),
)

notifications = sa.Table(
    "notifications",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("account_id", sa.Uuid),
    column("key", sa.Text, nullable=True),
    # The run whose answer it holds.
    column("run_id", sa.ForeignKey(runs.c.id, ondelete="CASCADE"), nullable=True, index=True),
    column("kind", sa.Text),
    column("title", JSON),
    column("body", JSON),
    column("link", sa.Text, nullable=True),
    column("created_at", Timestamp),
    column("read_at", Timestamp, nullable=True),
    sa.UniqueConstraint("account_id", "key"),
    sa.Index(None, "account_id", "id"),
    sa.Index("notifications_unread_idx", "account_id", "id", postgresql_where="read_at IS NULL"),
)

preferences = sa.Table(
    "preferences",
    metadata,
    column("account_id", sa.Uuid, primary_key=True),
    column("language", sa.Text, nullable=True),
    column("channels", JSON),
)
