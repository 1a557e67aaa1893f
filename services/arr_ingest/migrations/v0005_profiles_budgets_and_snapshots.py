"""Profiles, budgets, snapshots, reprocessed ranges and sums by channel."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "nights",
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("night", sa.Date(), nullable=False),
        sa.Column("history", sa.Boolean(), nullable=False),
        sa.Column("as_of", sa.Date(), nullable=False),
        sa.Column("decision_no", sa.BigInteger(), nullable=False),
        sa.Column("snapshot_id", sa.BigInteger(), nullable=False),
        sa.Column("rooms_occupied", sa.Integer(), nullable=False),
        sa.Column("rooms_available", sa.Integer(), nullable=False),
        sa.Column("arrivals", sa.Integer(), nullable=True),
        sa.Column("departures", sa.Integer(), nullable=True),
        sa.Column("complimentary_rooms", sa.Integer(), nullable=True),
        sa.Column("house_use_rooms", sa.Integer(), nullable=True),
        sa.Column("individual_rooms", sa.Integer(), nullable=True),
        sa.Column("group_rooms", sa.Integer(), nullable=True),
        sa.Column("no_show_rooms", sa.Integer(), nullable=True),
        sa.Column("room_revenue", sa.Numeric(), nullable=False),
        sa.Column("individual_revenue", sa.Numeric(), nullable=True),
        sa.Column("group_revenue", sa.Numeric(), nullable=True),
        sa.PrimaryKeyConstraint(
            "property", "night", "history", "as_of", "decision_no", name=op.f("nights_pkey")
        ),
    )
    op.create_index(op.f("nights_snapshot_id_idx"), "nights", ["snapshot_id"], unique=False)
    op.create_table(
        "profiles",
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("names", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("time_zone", sa.Text(), nullable=False),
        sa.Column("updated_by", sa.Uuid(), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("property", name=op.f("profiles_pkey")),
    )
    op.create_table(
        "budgets",
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("night", sa.Date(), nullable=False),
        sa.Column("rooms", sa.Numeric(), nullable=False),
        sa.Column("room_revenue", sa.Numeric(), nullable=False),
        sa.Column("spread", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["property"], ["profiles.property"], name=op.f("budgets_property_fkey")
        ),
        sa.PrimaryKeyConstraint("property", "night", name=op.f("budgets_pkey")),
    )
    op.add_column("jobs", sa.Column("dates", postgresql.ARRAY(sa.Date()), nullable=True))
    op.create_table(
        "reprocessings",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("first", sa.Date(), nullable=False),
        sa.Column("last", sa.Date(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("days", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("requested_by", sa.Uuid(), nullable=False),
        sa.Column("requested_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("reprocessings_pkey")),
    )
    op.create_table(
        "snapshots",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("property", sa.Text(), nullable=False),
        sa.Column("as_of", sa.Date(), nullable=False),
        sa.Column("version_no", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Uuid(), nullable=False),
        sa.Column("first_night", sa.Date(), nullable=False),
        sa.Column("last_night", sa.Date(), nullable=False),
        sa.Column(
            "warnings", postgresql.JSON(astext_type=sa.Text()), server_default="[]", nullable=False
        ),
        sa.Column("report", postgresql.JSON(none_as_null=True), nullable=True),
        sa.Column("committed_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name=op.f("snapshots_job_id_fkey")),
        sa.ForeignKeyConstraint(
            ["property"], ["profiles.property"], name=op.f("snapshots_property_fkey")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("snapshots_pkey")),
        sa.UniqueConstraint(
            "property", "as_of", "version_no", name=op.f("snapshots_property_as_of_version_no_key")
        ),
    )
    op.create_index(op.f("snapshots_job_id_idx"), "snapshots", ["job_id"], unique=False)
    op.add_column("jobs", sa.Column("as_of", sa.Date(), nullable=True))
    op.add_column("jobs", sa.Column("report", sa.Text(), nullable=True))
    op.execute("UPDATE jobs SET report = 'arrivals'")
    op.drop_constraint(op.f("unpublished_version_id_fkey"), "unpublished", type_="foreignkey")
    op.add_column(
        "erasures", sa.Column("report", sa.Text(), server_default="arrivals", nullable=False)
    )
    op.add_column("erasures", sa.Column("decision_no", sa.BigInteger(), nullable=True))
    op.add_column("erasures", sa.Column("last_version_no", sa.Integer(), nullable=True))
    op.execute(
        "UPDATE erasures SET decision_no = days.erasure_no FROM days"
        " WHERE (days.property, days.business_date) = (erasures.property, erasures.business_date)"
    )
    op.add_column("facts", sa.Column("market_code", sa.Text(), nullable=True))
    op.create_index(
        op.f("facts_departure_idx"), "facts", ["departure"], postgresql_where=sa.text("nights > 14")
    )
    op.add_column(
        "versions", sa.Column("provisional", sa.Boolean(), server_default="false", nullable=False)
    )
    op.execute("UPDATE versions SET provisional = true WHERE (summary ->> 'provisional')::boolean")
    op.create_table(
        "channel_sums",
        sa.Column("version_id", sa.BigInteger(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("arrival", sa.Date(), nullable=False),
        sa.Column("rooms", sa.BigInteger(), nullable=False),
        sa.Column("room_nights", sa.BigInteger(), nullable=False),
        sa.Column("revenue", sa.Numeric(), nullable=False),
        sa.Column("opera_revenue", sa.Numeric(), nullable=False),
        sa.ForeignKeyConstraint(
            ["version_id"],
            ["versions.id"],
            name=op.f("channel_sums_version_id_fkey"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "version_id", "channel", "currency", "outcome", name=op.f("channel_sums_pkey")
        ),
    )
    op.execute("""
        INSERT INTO channel_sums
        SELECT version_id, channel, currency, outcome, arrival,
            sum(rooms), sum(room_nights), sum(revenue), sum(opera_revenue)
        FROM facts WHERE channel IS NOT NULL GROUP BY 1, 2, 3, 4, 5
    """)
