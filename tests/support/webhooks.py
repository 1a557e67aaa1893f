"""A webhook's receiver, which checks each delivery with the Standard Webhooks library."""

from contextlib import contextmanager
from threading import Event

import standardwebhooks

from tests.support.loopback import Loopback


class Receiver(Loopback):
    """It answers with `status`, and while `answering` is clear it hangs."""

    def __init__(self):
        super().__init__()
        self.status, self.requests, self.answering = 204, [], Event()
        self.answering.set()

    def respond(self, request, body):
        self.answering.wait()
        self.requests.append((status := self.status, dict(request.headers), body))
        return status, {}, b""

    def taken(self, **data):
        """The verified events that it has accepted, if their data has these values."""
        verify = standardwebhooks.Webhook(self.webhook.secret).verify
        events = (verify(body, headers) for status, headers, body in self.requests if status < 300)
        wanted = {name: str(value) for name, value in data.items()}
        return [event for event in events if event["data"].items() >= wanted.items()]


@contextmanager
def subscribed(stack, *events):
    with Receiver() as receiver:
        receiver.webhook = stack.admin.client.webhooks.create(receiver.url, events)
        try:
            yield receiver
        finally:
            stack.admin.http.delete(f"/webhooks/{receiver.webhook.id}")
            receiver.answering.set()
