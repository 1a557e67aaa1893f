"""The route that adds a webhook, and makes its secret."""

import base64
import secrets

from counterfoil_contracts.endpoints import EVENTS
from counterfoil_contracts.orchestrator.webhooks import (
    CreateWebhook,
    NewWebhook,
    SigningSecret,
    WebhookPlan,
)
from counterfoil_runtime.clock import new_id
from download_gateway.http.caller import CurrentCaller
from download_gateway.http.routing import api_router

router = api_router(EVENTS)


@router.post("/webhooks", status_code=201)
async def create_webhook(body: WebhookPlan, caller: CurrentCaller) -> NewWebhook:
    """From now on, each of these events is posted to `url`, signed with the reply's `secret`."""
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    signing = SigningSecret(webhook_id=new_id(), secret=secret)
    made = await caller.ask(CreateWebhook(**dict(body), signing=signing))
    return made.model_copy(update={"secret": secret if made.id == signing.webhook_id else None})
