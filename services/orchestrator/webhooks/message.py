"""What a receiver gets: a CloudEvents body, with the headers that Standard Webhooks specifies."""

import base64
import hmac
from datetime import datetime
from uuid import UUID

from pydantic_core import to_json

from counterfoil_contracts.public_events import PublicEvent
from counterfoil_runtime.clock import time_of


def cloud_event(event: PublicEvent, event_id: UUID) -> str:
    body = {
        "specversion": "1.0",
        "id": event_id,
        "source": f"/counterfoil/{event.owner}",
        "type": event.event_type,
        "time": time_of(event_id),
        "datacontenttype": "application/json",
        "data": event.payload(),
    }
    return to_json(body).decode()


def signed_headers(secret: str, event_id: UUID, body: str, now: datetime) -> dict[str, str]:
    """Each try is signed anew, because a receiver refuses an old timestamp."""
    key, timestamp = base64.b64decode(secret.removeprefix("whsec_")), int(now.timestamp())
    digest = hmac.digest(key, f"{event_id}.{timestamp}.{body}".encode(), "sha256")
    return {
        "content-type": "application/cloudevents+json; charset=utf-8",
        "webhook-id": str(event_id),
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }
