import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSON, JSONB

from counterfoil_runtime.ledger import Timestamp, column, new_metadata

metadata = new_metadata()

# Orders the decisions about days: accepting a job, restoring a version and erasing a day.
decisions = sa.Sequence("decisions", metadata=metadata)

profiles = sa.Table(
    "profiles",
    metadata,
    column("property", sa.Text, primary_key=True),
    column("names", ARRAY(sa.Text)),
    column("currency", sa.Text),
    column("time_zone", sa.Text),
    column("updated_by", sa.Uuid),
    column("updated_at", Timestamp),
)

budgets = sa.Table(
    "budgets",
    metadata,
    column("property", sa.ForeignKey(profiles.c.property), primary_key=True),
    column("night", sa.Date, primary_key=True),
    column("rooms", sa.Numeric),
    column("room_revenue", sa.Numeric),
    column("spread", sa.Boolean),  # an equal, unrounded share of a month's budget
)

rule_sets = sa.Table(
    "rule_sets",
    metadata,
    column("property", sa.Text, primary_key=True),
    column("version_no", sa.Integer, primary_key=True),
    column("rule_set_sha256", sa.Text, index=True),
    column("text", sa.Text),
    column("created_by", sa.Uuid),
    column("acted_by", JSON(none_as_null=True), nullable=True),
    column("created_at", Timestamp),
)

# The hash of an erased source stays, so that no automatic trigger takes the file again.
sources = sa.Table(
    "sources",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("sha256", sa.Text, unique=True),
    column("size", sa.BigInteger),
    # Not unique: setting it would then wait for, and deadlock with, the jobs' foreign key checks.
    column("key", sa.Text, nullable=True, index=True),
    # Set if `key` holds a copy without erased days: that copy's size and hash, and those days.
    column("redacted", JSON(none_as_null=True), nullable=True),
)

jobs = sa.Table(
    "jobs",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("decision_no", sa.BigInteger),
    column("first_sent_no", sa.BigInteger),  # the decision of its file's first job
    column("precedence", sa.BigInteger),  # either of those two: see precedence.py
    column("repeatable", sa.Boolean, server_default="true"),  # false: a repeat is a new job
    column("source_id", sa.ForeignKey(sources.c.id), index=True),
    column("property", sa.Text, nullable=True),
    column("business_date", sa.Date, nullable=True),
    column("as_of", sa.Date, nullable=True),
    column("report", sa.Text, nullable=True),  # known once the file is recognised
    column("dates", ARRAY(sa.Date), nullable=True),  # if it takes only these days of its file
    column("rule_sets", JSON),  # the hash in force for each property when it was accepted
    column("processor_version", sa.Text),
    column("trigger", sa.Text),
    column("file_name", sa.Text, nullable=True),
    column("sender_ids", ARRAY(sa.Uuid)),
    column("status", sa.Text),
    column("properties", ARRAY(sa.Text), server_default="{}"),  # known once the file is read
    column("days_in_file", JSONB, server_default="[]"),
    column("notices", JSON, server_default="[]"),
    column("error", JSON(none_as_null=True), nullable=True),
    column("exception_report", JSON(none_as_null=True), nullable=True),
    column("accepted_at", Timestamp),
    column("trace_id", sa.Text, nullable=True),
    sa.Index(None, "status", "id"),
)

attempts = sa.Table(
    "attempts",
    metadata,
    column("job_id", sa.ForeignKey(jobs.c.id), primary_key=True),
    column("attempt_no", sa.Integer, primary_key=True),
    column("executor", sa.Text),
    column("opened_at", Timestamp),
    column("fetch_started_at", Timestamp, nullable=True),
    column("process_started_at", Timestamp, nullable=True),
    column("ended_at", Timestamp, nullable=True),
    column("outcome", sa.Text, nullable=True),
    column("error", JSON(none_as_null=True), nullable=True),
    sa.Index(
        "one_open_attempt", "job_id", unique=True, postgresql_where=sa.text("ended_at IS NULL")
    ),
)

grants = sa.Table(
    "grants",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("sha256", sa.Text, unique=True),
    column("job_id", sa.Uuid),
    column("attempt_no", sa.Integer),
    column("property", sa.Text),
    column("business_date", sa.Date),
    column("account_id", sa.Uuid),
    column("expires_at", Timestamp),
    column("key_id", sa.Uuid, nullable=True),  # the key that fetched the source
    column("spent_on", sa.Text, nullable=True),  # the payload's hash
    sa.UniqueConstraint("job_id", "attempt_no"),
    sa.ForeignKeyConstraint(["job_id", "attempt_no"], [attempts.c.job_id, attempts.c.attempt_no]),
)

versions = sa.Table(
    "versions",
    metadata,
    column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    column("property", sa.Text),
    column("business_date", sa.Date),
    column("version_no", sa.Integer),
    column("job_id", sa.ForeignKey(jobs.c.id), index=True),
    column("summary", JSON),
    column("provisional", sa.Boolean, server_default="false"),  # as in `summary`, but quick to read
    column("flags", JSON),
    column("report", JSON(none_as_null=True), nullable=True),
    column("committed_at", Timestamp),
    sa.UniqueConstraint("property", "business_date", "version_no"),
)

days = sa.Table(
    "days",
    metadata,
    column("property", sa.Text, primary_key=True),
    column("business_date", sa.Date, primary_key=True),
    column("current_version_id", sa.ForeignKey(versions.c.id), nullable=True, unique=True),
    column("last_version_no", sa.Integer),
    column("decision_no", sa.BigInteger),  # the decision that made this version current
    column("precedence", sa.BigInteger, server_default="0"),  # that of the current version's file
    column("erasure_no", sa.BigInteger, server_default="0"),
    sa.Index(None, "erasure_no"),
)

_TEXTS = """reservation_id confirmation_no guest_name status room_no room_type rate_code origin
    currency outcome reason detail"""

# No foreign key to the version: PostgreSQL would check it once for every row.
facts = sa.Table(
    "facts",
    metadata,
    column("version_id", sa.BigInteger, primary_key=True),
    column("row_no", sa.Integer, primary_key=True),
    *(column(name, sa.Text) for name in _TEXTS.split()),
    *(column(name, sa.Date) for name in ("arrival", "departure")),
    *(column(name, sa.Integer) for name in ("nights", "rooms", "adults", "room_nights")),
    *(column(name, sa.Numeric) for name in ("share_amount", "revenue", "opera_revenue")),
    *(column(name, sa.Numeric, nullable=True) for name in ("opera_rate", "price")),
    column("companies", ARRAY(sa.Text)),
    column("channel", sa.Text, nullable=True),
    column("market_code", sa.Text, nullable=True),  # null: its processor did not read it
    column("starred", sa.Boolean, server_default="false"),
    column("comp_house", sa.Text, server_default=""),
    column("nightly_rates", JSONB, server_default="[]"),
    sa.Index(None, "reservation_id"),
    sa.Index(None, "confirmation_no"),
    sa.Index(None, "version_id", "room_no", postgresql_where=sa.text("starred")),
)

LONG_STAY_NIGHTS = 14
# Not a parameter, which could keep PostgreSQL from using the index.
is_long_stay = facts.c.nights > sa.literal_column(str(LONG_STAY_NIGHTS))
sa.Index(None, facts.c.departure, postgresql_where=is_long_stay)


def facts_in(document: str) -> sa.Subquery:
    """Rows that are not stored, from a JSON array, to be queried like `facts`."""
    rows = sa.cast(sa.literal(document, sa.Text), sa.JSON)
    records = sa.func.json_populate_recordset(sa.text("null::facts"), rows)
    return sa.select(records.table_valued(*(sa.column(c.name, c.type) for c in facts.c))).subquery()


# Each version's rooms, added up by channel. A group's year is too many facts to scan in a second.
channel_sums = sa.Table(
    "channel_sums",
    metadata,
    column("version_id", sa.ForeignKey(versions.c.id, ondelete="CASCADE"), primary_key=True),
    *(column(name, sa.Text, primary_key=True) for name in ("channel", "currency", "outcome")),
    column("arrival", sa.Date),
    *(column(name, sa.BigInteger) for name in ("rooms", "room_nights")),
    *(column(name, sa.Numeric) for name in ("revenue", "opera_revenue")),
)

# Rows of current versions that no period counts, since their booking counts on another day.
moved_rows = sa.Table(
    "moved_rows",
    metadata,
    column("version_id", sa.ForeignKey(versions.c.id), primary_key=True),
    column("row_no", sa.Integer, primary_key=True),
    column("to_version_id", sa.ForeignKey(versions.c.id), index=True),
)

# One History and Forecast file: the books as they stood on the morning of `as_of`.
snapshots = sa.Table(
    "snapshots",
    metadata,
    column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    column("property", sa.ForeignKey(profiles.c.property)),
    column("as_of", sa.Date),
    column("version_no", sa.Integer),
    column("job_id", sa.ForeignKey(jobs.c.id), index=True),
    column("first_night", sa.Date),
    column("last_night", sa.Date),
    column("warnings", JSON, server_default="[]"),
    column("report", JSON(none_as_null=True), nullable=True),
    column("committed_at", Timestamp),
    sa.UniqueConstraint("property", "as_of", "version_no"),
)

_OTHER_COUNTS = """arrivals departures complimentary_rooms house_use_rooms no_show_rooms
    individual_rooms group_rooms"""

# A night counts from its last row in the order of the key. The key repeats its snapshot's fields,
# so that one index lookup finds that row.
nights = sa.Table(
    "nights",
    metadata,
    column("property", sa.Text, primary_key=True),
    column("night", sa.Date, primary_key=True),
    column("history", sa.Boolean, primary_key=True),
    column("as_of", sa.Date, primary_key=True),
    column("decision_no", sa.BigInteger, primary_key=True),
    column("snapshot_id", sa.BigInteger, index=True),
    *(column(name, sa.Integer) for name in ("rooms_occupied", "rooms_available")),
    column("room_revenue", sa.Numeric),
    *(column(name, sa.Integer, nullable=True) for name in _OTHER_COUNTS.split()),
    *(column(name, sa.Numeric, nullable=True) for name in ("individual_revenue", "group_revenue")),
)

# Workbooks that are committed here, and wait in our bucket for artifact-store to take them.
unpublished = sa.Table(
    "unpublished",
    metadata,
    column("key", sa.Text, primary_key=True),
    column("size", sa.BigInteger),
    column("sha256", sa.Text),
    column("job_id", sa.ForeignKey(jobs.c.id), index=True),
    column("version_id", sa.BigInteger, nullable=True),  # of its job's report; null: exceptions
    column("written_at", Timestamp),
)

reprocessings = sa.Table(
    "reprocessings",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("property", sa.Text),
    column("first", sa.Date),
    column("last", sa.Date),
    column("status", sa.Text),
    column("days", JSON),
    column("requested_by", sa.Uuid),
    column("requested_at", Timestamp),
)

erasures = sa.Table(
    "erasures",
    metadata,
    column("id", sa.Uuid, primary_key=True),
    column("property", sa.Text),
    column("business_date", sa.Date),
    column("report", sa.Text, server_default="arrivals"),
    column("decision_no", sa.BigInteger, nullable=True),  # null: not all of the day's versions
    column("last_version_no", sa.Integer, nullable=True),  # of a snapshot, never to be used again
    column("requested_by", sa.Uuid),
    column("requested_at", Timestamp),
    column("withdrawn_at", Timestamp, nullable=True),
    sa.Index(None, "property", "business_date"),
)

# What the bucket scan and the drop folder need not read again.
seen_objects = sa.Table(
    "seen_objects",
    metadata,
    column("key", sa.Text, primary_key=True),
    column("etag", sa.Text, primary_key=True),
)
