"""What things are called in NATS. The grants and the runtime must agree on each."""

from counterfoil_contracts.messages import Event


def stream_of(service: str) -> str:
    return f"cf-{service}"


def events_of(service: str) -> str:
    return f"cf.event.{service}.>"


def inbox_of(service: str) -> str:
    return f"_INBOX.{service}"


def pulses_for(sender: str) -> str:
    return f"{inbox_of(sender)}.heartbeats"


def wakes_of(service: str) -> str:
    return f"cf.wake.{service}"


def consumer_of(listener: str, event: type[Event]) -> str:
    return f"{listener}_{event.__name__}_v{event.version}"
