"""Rules, jobs and days."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.execute(sa.schema.CreateSequence(sa.Sequence("decisions")))
    op.create_table(
        "erasures",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("business_date", sa.Date(), nullable=False),
        sa.Column("requested_by", sa.Uuid(), nullable=False),
        sa.Column("requested_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("withdrawn_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("erasures_pkey")),
    )
    op.create_index(
        op.f("erasures_property_business_date_idx"),
        "erasures",
        ["property", "business_date"],
        unique=False,
    )
    op.create_table(
        "facts",
        sa.Column("version_id", sa.BigInteger(), nullable=False),
        sa.Column("row_no", sa.Integer(), nullable=False),
        sa.Column("reservation_id", sa.Text(), nullable=False),
        sa.Column("confirmation_no", sa.Text(), nullable=False),
        sa.Column("guest_name", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("room_no", sa.Text(), nullable=False),
        sa.Column("room_type", sa.Text(), nullable=False),
        sa.Column("rate_code", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("arrival", sa.Date(), nullable=False),
        sa.Column("departure", sa.Date(), nullable=False),
        sa.Column("nights", sa.Integer(), nullable=False),
        sa.Column("rooms", sa.Integer(), nullable=False),
        sa.Column("adults", sa.Integer(), nullable=False),
        sa.Column("room_nights", sa.Integer(), nullable=False),
        sa.Column("share_amount", sa.Numeric(), nullable=False),
        sa.Column("revenue", sa.Numeric(), nullable=False),
        sa.Column("opera_revenue", sa.Numeric(), nullable=False),
        sa.Column("opera_rate", sa.Numeric(), nullable=True),
        sa.Column("price", sa.Numeric(), nullable=True),
        sa.Column("companies", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("channel", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("version_id", "row_no", name=op.f("facts_pkey")),
    )
    op.create_index(op.f("facts_confirmation_no_idx"), "facts", ["confirmation_no"], unique=False)
    op.create_index(op.f("facts_reservation_id_idx"), "facts", ["reservation_id"], unique=False)
    op.create_table(
        "rule_sets",
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("version_no", sa.Integer(), nullable=False),
        sa.Column("rule_set_sha256", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Uuid(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("property", "version_no", name=op.f("rule_sets_pkey")),
    )
    op.create_index(
        op.f("rule_sets_rule_set_sha256_idx"), "rule_sets", ["rule_set_sha256"], unique=False
    )
    op.create_table(
        "seen_objects",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("etag", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", "etag", name=op.f("seen_objects_pkey")),
    )
    op.create_table(
        "sources",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("sources_pkey")),
        sa.UniqueConstraint("sha256", name=op.f("sources_sha256_key")),
    )
    op.create_index(op.f("sources_key_idx"), "sources", ["key"], unique=False)
    op.create_table(
        "jobs",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("decision_no", sa.BigInteger(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=True),
        sa.Column("source_id", sa.Uuid(), nullable=False),
        sa.Column("property", sa.Text(), nullable=True),
        sa.Column("business_date", sa.Date(), nullable=True),
        sa.Column("rule_sets", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("processor_version", sa.Text(), nullable=False),
        sa.Column("trigger", sa.Text(), nullable=False),
        sa.Column("file_name", sa.Text(), nullable=True),
        sa.Column("sender_ids", postgresql.ARRAY(sa.Uuid()), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("properties", postgresql.ARRAY(sa.Text()), server_default="{}", nullable=False),
        sa.Column(
            "days_in_file",
            postgresql.JSONB(astext_type=sa.Text()),
            server_default="[]",
            nullable=False,
        ),
        sa.Column(
            "notices", postgresql.JSON(astext_type=sa.Text()), server_default="[]", nullable=False
        ),
        sa.Column(
            "error", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.Column(
            "exception_report",
            postgresql.JSON(none_as_null=True, astext_type=sa.Text()),
            nullable=True,
        ),
        sa.Column("accepted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("trace_id", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], name=op.f("jobs_source_id_fkey")),
        sa.PrimaryKeyConstraint("id", name=op.f("jobs_pkey")),
        sa.UniqueConstraint("identity", name=op.f("jobs_identity_key")),
    )
    op.create_index(op.f("jobs_source_id_idx"), "jobs", ["source_id"], unique=False)
    op.create_index(op.f("jobs_status_id_idx"), "jobs", ["status", "id"], unique=False)
    op.create_table(
        "attempts",
        sa.Column("job_id", sa.Uuid(), nullable=False),
        sa.Column("attempt_no", sa.Integer(), nullable=False),
        sa.Column("executor", sa.Text(), nullable=False),
        sa.Column("opened_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("fetch_started_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("process_started_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("attempts_job_id_fkey")),
        sa.PrimaryKeyConstraint("job_id", "attempt_no", name=op.f("attempts_pkey")),
    )
    op.create_index(
        "one_open_attempt",
        "attempts",
        ["job_id"],
        unique=True,
        postgresql_where=sa.text("ended_at IS NULL"),
    )
    op.create_table(
        "versions",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("business_date", sa.Date(), nullable=False),
        sa.Column("version_no", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Uuid(), nullable=False),
        sa.Column("summary", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("flags", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column(
            "report", postgresql.JSON(none_as_null=True, astext_type=sa.Text()), nullable=True
        ),
        sa.Column("committed_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("versions_job_id_fkey")),
        sa.PrimaryKeyConstraint("id", name=op.f("versions_pkey")),
        sa.UniqueConstraint(
            "property",
            "business_date",
            "version_no",
            name=op.f("versions_property_business_date_version_no_key"),
        ),
    )
    op.create_index(op.f("versions_job_id_idx"), "versions", ["job_id"], unique=False)
    op.create_table(
        "days",
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("business_date", sa.Date(), nullable=False),
        sa.Column("current_version_id", sa.BigInteger(), nullable=True),
        sa.Column("last_version_no", sa.Integer(), nullable=False),
        sa.Column("decision_no", sa.BigInteger(), nullable=False),
        sa.Column("erasure_no", sa.BigInteger(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(
            ["current_version_id"], ["versions.id"], name=op.f("days_current_version_id_fkey")
        ),
        sa.PrimaryKeyConstraint("property", "business_date", name=op.f("days_pkey")),
        sa.UniqueConstraint("current_version_id", name=op.f("days_current_version_id_key")),
    )
    op.create_table(
        "grants",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Uuid(), nullable=False),
        sa.Column("attempt_no", sa.Integer(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("business_date", sa.Date(), nullable=False),
        sa.Column("account_id", sa.Uuid(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("key_id", sa.Uuid(), nullable=True),
        sa.Column("spent_on", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["job_id", "attempt_no"],
            ["attempts.job_id", "attempts.attempt_no"],
            name=op.f("grants_job_id_attempt_no_fkey"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("grants_pkey")),
        sa.UniqueConstraint("job_id", "attempt_no", name=op.f("grants_job_id_attempt_no_key")),
        sa.UniqueConstraint("sha256", name=op.f("grants_sha256_key")),
    )
    op.create_table(
        "unpublished",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("job_id", sa.Uuid(), nullable=False),
        sa.Column("version_id", sa.BigInteger(), nullable=True),
        sa.Column("written_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("unpublished_job_id_fkey")),
        sa.ForeignKeyConstraint(
            ["version_id"], ["versions.id"], name=op.f("unpublished_version_id_fkey")
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("unpublished_pkey")),
    )
    op.create_index(op.f("unpublished_job_id_idx"), "unpublished", ["job_id"], unique=False)
