"""The console's pages that replies and notifications link to, relative to the gateway."""

from uuid import UUID

HOME = "/console"
SIGN_IN = f"{HOME}/sign-in"


def confirmation_page(confirmation_id: UUID) -> str:
    return f"{HOME}/confirmations/{confirmation_id}"


def run_page(run_id: UUID) -> str:
    return f"{HOME}/runs/{run_id}"


def job_page(job_id: UUID) -> str:
    return f"{HOME}/uploads/{job_id}"


def claim_page(claim_id: UUID) -> str:
    return f"{HOME}/claims/{claim_id}"


def campaign_page(campaign_id: UUID) -> str:
    return f"{HOME}/patrol/{campaign_id}"


def webhook_page(webhook_id: UUID) -> str:
    return f"{HOME}/webhooks/{webhook_id}"
