import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSON

from counterfoil_runtime.ledger import Timestamp, column, new_metadata

metadata = new_metadata()

_OptionalJson = JSON(none_as_null=True)

campaigns = sa.Table(
    "campaigns",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("name", sa.Text),
    column("owner_id", sa.Uuid),
    column("status", sa.Text),
    column("target", JSON),
    column("line", sa.Text),
    column("exploration", sa.Boolean),
    column("resident", sa.Boolean),
    column("may_confirm", sa.Boolean),
    column("one_user", sa.Boolean),
    column("budget", JSON),
    column("exploration_seeds", JSON),
    column("sessions_used", sa.Integer, server_default="0"),
    column("last_session_at", Timestamp, nullable=True),
    column("last_batch_no", sa.Integer, server_default="0"),
    column("created_at", Timestamp),
    column("version_no", sa.Integer, server_default="1"),
    sa.CheckConstraint("sessions_used <= (budget ->> 'max_sessions')::int", name="within_budget"),
)

# Batches are numbered under their campaign's lock, so none can commit behind a watermark.
results = sa.Table(
    "results",
    metadata,
    column("campaign_id", sa.ForeignKey(campaigns.c.id), primary_key=True),
    column("batch_no", sa.Integer, primary_key=True),
    column("capability", sa.Text, primary_key=True),
    column("passed", sa.Integer),
    column("total", sa.Integer),
    column("posted_by", sa.Uuid),
    column("posted_at", Timestamp),
)

watermarks = sa.Table(
    "watermarks",
    metadata,
    column("caller_id", sa.Uuid, primary_key=True),  # a key, or the resident patrol
    column("campaign_id", sa.ForeignKey(campaigns.c.id), primary_key=True),
    column("batch_no", sa.Integer),
    column("pass_rates", JSON),  # the rate that the caller last saw, by capability
)

sessions = sa.Table(
    "sessions",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("campaign_id", sa.ForeignKey(campaigns.c.id)),
    column("session_no", sa.Integer),
    column("command_id", sa.Uuid, index=True),
    column("persona", JSON),
    column("goal", JSON),
    column("seed_ref", JSON),
    column("triggered_by", sa.Text),
    column("status", sa.Text),
    column("max_turns", sa.Integer),
    column("turns_used", sa.Integer, server_default="0"),
    column("conversation_id", sa.Text, nullable=True),  # if the target issues its own
    column("experience", _OptionalJson, nullable=True),
    column("scenario", _OptionalJson, nullable=True),  # only in the resident patrol's sessions
    column("observations", _OptionalJson, nullable=True),  # likewise
    column("opened_by", sa.Uuid),
    column("opened_at", Timestamp),
    column("active_at", Timestamp),
    column("settled_at", Timestamp, nullable=True),
    column("trace_id", sa.Text, nullable=True),
    column("verdict", sa.Text, nullable=True),
    column("reason_code", sa.Text, nullable=True),
    column("reason", _OptionalJson, nullable=True),
    sa.UniqueConstraint("campaign_id", "session_no"),
    sa.Index(None, "campaign_id", "id"),
    sa.Index(None, "campaign_id", "verdict"),
    sa.CheckConstraint("(status = 'running') = (verdict is null)", name="ends_with_verdict"),
    sa.CheckConstraint("turns_used <= max_turns", name="within_turn_limit"),
    sa.Index(None, "active_at", postgresql_where=sa.text("status = 'running'")),
)

turns = sa.Table(
    "turns",
    metadata,
    column("session_id", sa.ForeignKey(sessions.c.id), primary_key=True),
    column("turn_no", sa.Integer, primary_key=True),
    column("content", sa.Text),
    column("sent_at", Timestamp, nullable=True),
    column("reply", sa.Text, nullable=True),
    column("error", _OptionalJson, nullable=True),
)

findings = sa.Table(
    "findings",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("campaign_id", sa.ForeignKey(campaigns.c.id)),
    column("kind", sa.Text),
    column("subject", sa.Text),  # never translated, since findings are merged by it
    column("summary", JSON),
    column("goal", sa.Text),
    column("scenario", _OptionalJson, nullable=True),  # null if nothing can replay it
    column("evidence", JSON),
    column("confirmed", sa.Boolean, server_default="false"),
    column("occurrences", sa.Integer, server_default="1"),
    column("replays", sa.Integer, server_default="0"),
    column("replayed_in", sa.Integer, server_default="0"),  # the last replay's session_no
    column("regression_case", sa.Boolean, server_default="false"),
    column("dismissed_for", sa.Text, nullable=True),
    column("first_seen_at", Timestamp),
    column("last_seen_at", Timestamp),
    column("case_state", sa.Text, nullable=True),
    column("case_checked_at", Timestamp, nullable=True),
    sa.UniqueConstraint("campaign_id", "kind", "subject"),
    sa.CheckConstraint("confirmed or not regression_case", name="case_is_confirmed"),
)

beats = sa.Table(
    "beats",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("started_at", Timestamp),
)

visits = sa.Table(
    "visits",
    metadata,
    column("beat_id", sa.ForeignKey(beats.c.id, ondelete="CASCADE"), primary_key=True),
    column("campaign_id", sa.ForeignKey(campaigns.c.id), primary_key=True),
    column("outcome", _OptionalJson, nullable=True),  # null while it is under way
    sa.Index(None, "campaign_id", postgresql_where=sa.text("outcome is null")),
)
