"""The names of subjects, streams and consumers in NATS, shared by the runtime and the grants."""

from counterfoil_contracts.messages import Event


def stream_of(service: str) -> str:
    return f"cf-{service}"


def events_of(service: str) -> str:
    return f"cf.event.{service}.>"


def inbox_of(service: str) -> str:
    return f"_INBOX.{service}"


def heartbeats_for(sender: str) -> str:
    return f"{inbox_of(sender)}.heartbeats"


def change_signals_of(service: str) -> str:
    return f"cf.wake.{service}"


def consumer_of(listener: str, event: type[Event]) -> str:
    return f"{listener}_{event.bus_name()}_v{event.version}"
