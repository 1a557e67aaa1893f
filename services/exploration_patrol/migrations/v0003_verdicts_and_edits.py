"""Sessions get verdicts, campaigns a version, and regression cases their present state.

An ended session's verdict comes from its report. It passes only if the resident patrol saw the
goal's phrases: what an outside agent claimed was never checked.
"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSON

revision = "0003"
down_revision = "0002"

# PostgreSQL's JSON operators fail on a NUL anywhere in the document.
# The explorer lists two blockers that are not faults: a lost reply, and the place where it gave up.
_RULE = r"""
WITH reports AS (
    SELECT id, status,
        replace(experience::text, '\u0000', '\u0020')::json AS experience,
        replace(observations::text, '\u0000', '\u0020')::json AS observations
    FROM sessions WHERE status <> 'running'
), faulted AS (
    SELECT *, (
        SELECT json_agg(remark) FROM (
            SELECT json_array_elements(experience -> 'blockers')
            UNION ALL SELECT json_array_elements(experience -> 'misled')
        ) remarks (remark)
        WHERE observations IS NULL OR remark::text !~ '"(failed to reply|left me at) '
    ) AS faults
    FROM reports
), ruled AS (
    SELECT id, faults, CASE
        WHEN status <> 'closed' THEN 'incomplete'
        WHEN faults IS NOT NULL AND observations IS NULL THEN 'reported'
        WHEN faults IS NOT NULL THEN 'fault'
        WHEN observations ->> 'cut_short' = 'true' THEN 'incomplete'
        WHEN observations IS NOT NULL AND experience ->> 'goal_achieved' = 'true' THEN 'reached'
        ELSE 'not_shown'
    END AS ground
    FROM faulted
)
UPDATE sessions
SET verdict = reasons.verdict, reason_code = code, reason = json_build_object(
    '$msgid', message, 'params', json_strip_nulls(json_build_object('faults', faults -> 0))
)
FROM ruled JOIN (VALUES
    ('reached', 'reached', 'passed', 'The replies show that the goal was reached.'),
    ('reported', 'fault', 'failed',
        'An outside agent reported a fault, which is unconfirmed: {faults}.'),
    ('fault', 'fault', 'failed', 'The target showed a fault: {faults}.'),
    ('incomplete', 'incomplete', 'unverified', 'The session ended before the conversation did.'),
    ('not_shown', 'not_shown', 'unverified',
        'The goal was not shown to be reached, which may not be the target''s fault.')
) reasons (ground, code, verdict, message) USING (ground)
WHERE sessions.id = ruled.id
"""


def upgrade() -> None:
    op.add_column(
        "campaigns", sa.Column("version_no", sa.Integer, server_default="1", nullable=False)
    )

    op.add_column("sessions", sa.Column("verdict", sa.Text))
    op.add_column("sessions", sa.Column("reason_code", sa.Text))
    op.add_column("sessions", sa.Column("reason", JSON))
    op.execute(_RULE)
    op.create_check_constraint(
        op.f("sessions_ends_with_verdict_check"),
        "sessions",
        "(status = 'running') = (verdict is null)",
    )
    op.create_index(
        op.f("sessions_campaign_id_verdict_idx"), "sessions", ["campaign_id", "verdict"]
    )

    op.alter_column("findings", "scenario", nullable=True)
    op.add_column("findings", sa.Column("case_state", sa.Text))
    op.add_column("findings", sa.Column("case_checked_at", sa.DateTime(timezone=True)))
    op.execute("UPDATE findings SET case_state = 'not_replayed' WHERE regression_case")
