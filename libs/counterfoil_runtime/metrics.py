"""Metrics. Nothing is measured unless OTEL_* asks for them to be exported.

Label values come from the code and never from a user, which bounds their number.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Literal

from opentelemetry import metrics
from opentelemetry.metrics import CallbackOptions, Observation
from opentelemetry.sdk.resources import Resource

from counterfoil_contracts.refusals import Refusal
from counterfoil_runtime.telemetry import is_exported

Mechanism = Literal["command", "event", "task"]

EXPORTED = is_exported("METRICS")

meter = metrics.get_meter("counterfoil")
_handler_seconds = meter.create_histogram(
    "counterfoil.handler.duration",
    "s",
    "How long a command, an event or a try at leased work took",
    explicit_bucket_boundaries_advisory=(0.002, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 300),
)
_UNTIMED = nullcontext()


def start_metrics(service: str) -> None:
    if not EXPORTED:
        return
    from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

    reader = PeriodicExportingMetricReader(OTLPMetricExporter())
    metrics.set_meter_provider(MeterProvider([reader], Resource.create({"service.name": service})))


def timed(mechanism: Mechanism, handler: str) -> AbstractContextManager[None]:
    return _timed(mechanism, handler) if EXPORTED else _UNTIMED


@contextmanager
def _timed(mechanism: Mechanism, handler: str) -> Iterator[None]:
    started, outcome = time.perf_counter(), "failed"
    try:
        yield
        outcome = "done"
    except Refusal as refusal:
        outcome = "refused" if refusal.status < 500 else "failed"
        raise
    finally:
        labels = {"mechanism": mechanism, "handler": handler, "outcome": outcome}
        _handler_seconds.record(time.perf_counter() - started, labels)


class OutcomeCounter:
    """Counts by outcome. Every outcome starts at 0, or a rate would miss its first increase."""

    def __init__(self, name: str, description: str, outcomes: Iterable[str]) -> None:
        self._counts = dict.fromkeys(outcomes, 0)
        meter.create_observable_counter(name, [self._observe], description=description)

    def count(self, outcome: str) -> None:
        """Ignores an outcome that was not declared. A handler calls `work.count` instead."""
        if outcome in self._counts:
            self._counts[outcome] += 1

    def _observe(self, _: CallbackOptions) -> list[Observation]:
        return [Observation(count, {"outcome": name}) for name, count in self._counts.items()]
