"""Revisions origins and shares."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "artifacts",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("owner_id", sa.Uuid(), nullable=False),
        sa.Column("of_system", sa.Boolean(), nullable=False),
        sa.Column("last_revision", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("artifacts_pkey")),
    )
    op.create_index(
        op.f("artifacts_owner_id_id_idx"), "artifacts", ["owner_id", "id"], unique=False
    )
    op.create_table(
        "origins",
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("receipt_id", sa.Text(), nullable=False),
        sa.Column("withdrawn_for", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("issuer", "receipt_id", name=op.f("origins_pkey")),
    )
    op.create_table(
        "revisions",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("artifact_id", sa.Uuid(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column("download_name", sa.Text(), nullable=False),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("origins", postgresql.JSON(astext_type=sa.Text()), nullable=False),
        sa.Column("shareable", sa.Boolean(), nullable=False),
        sa.Column("producer", sa.Text(), nullable=False),
        sa.Column("written_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("tool_finished_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("accepted_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("committed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("trace_id", sa.Text(), nullable=True),
        sa.Column("withdrawn_for", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["artifact_id"], ["artifacts.id"], name=op.f("revisions_artifact_id_fkey")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("revisions_pkey")),
        sa.UniqueConstraint(
            "artifact_id", "revision", name=op.f("revisions_artifact_id_revision_key")
        ),
        sa.UniqueConstraint("key", name=op.f("revisions_key_key")),
    )
    op.create_index(
        op.f("revisions_expires_at_idx"),
        "revisions",
        ["expires_at"],
        unique=False,
        postgresql_where=sa.text("key IS NOT NULL"),
    )
    op.create_table(
        "dependencies",
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("receipt_id", sa.Text(), nullable=False),
        sa.Column("revision_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(
            ["issuer", "receipt_id"],
            ["origins.issuer", "origins.receipt_id"],
            name=op.f("dependencies_issuer_receipt_id_fkey"),
        ),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("dependencies_revision_id_fkey")
        ),
        sa.PrimaryKeyConstraint(
            "issuer", "receipt_id", "revision_id", name=op.f("dependencies_pkey")
        ),
    )
    op.create_table(
        "grants",
        sa.Column("revision_id", sa.Uuid(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("grantor", sa.Text(), nullable=False),
        sa.Column("ground", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("grants_revision_id_fkey")
        ),
        sa.PrimaryKeyConstraint(
            "revision_id", "role", "grantor", "ground", name=op.f("grants_pkey")
        ),
    )
    op.create_index(
        op.f("grants_grantor_ground_idx"), "grants", ["grantor", "ground"], unique=False
    )
    op.create_table(
        "reservations",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("owner_id", sa.Uuid(), nullable=False),
        sa.Column("file_name", sa.Text(), nullable=False),
        sa.Column("revision_id", sa.Uuid(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("reservations_revision_id_fkey")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("reservations_pkey")),
        sa.UniqueConstraint("revision_id", name=op.f("reservations_revision_id_key")),
    )
    op.create_table(
        "shares",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("sharer_id", sa.Uuid(), nullable=False),
        sa.Column("sharer_name", sa.Text(), nullable=False),
        sa.Column("recipient_id", sa.Uuid(), nullable=False),
        sa.Column("recipient_name", sa.Text(), nullable=False),
        sa.Column("revision_id", sa.Uuid(), nullable=True),
        sa.Column("reservation_id", sa.Uuid(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.CheckConstraint(
            "revision_id IS NOT NULL OR reservation_id IS NOT NULL",
            name=op.f("shares_target_check"),
        ),
        sa.ForeignKeyConstraint(
            ["reservation_id"], ["reservations.id"], name=op.f("shares_reservation_id_fkey")
        ),
        sa.ForeignKeyConstraint(
            ["revision_id"], ["revisions.id"], name=op.f("shares_revision_id_fkey")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("shares_pkey")),
    )
    op.create_index(
        op.f("shares_recipient_id_id_idx"), "shares", ["recipient_id", "id"], unique=False
    )
    op.create_index(op.f("shares_reservation_id_idx"), "shares", ["reservation_id"], unique=False)
    op.create_index(
        op.f("shares_revision_id_recipient_id_idx"),
        "shares",
        ["revision_id", "recipient_id"],
        unique=False,
    )
    op.create_index(op.f("shares_sharer_id_id_idx"), "shares", ["sharer_id", "id"], unique=False)
