"""Tracing. Spans are always made, for their ids, and exported only if OTEL_* asks for it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import Span, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from opentelemetry.util.types import Attributes

from counterfoil_contracts.refusals import Refusal

_w3c = TraceContextTextMapPropagator()
_tracer = trace.get_tracer("counterfoil")


def is_exported(signal: Literal["TRACES", "METRICS"]) -> bool:
    endpoints = ("OTEL_EXPORTER_OTLP_ENDPOINT", f"OTEL_EXPORTER_OTLP_{signal}_ENDPOINT")
    return any(map(os.getenv, endpoints)) and os.getenv(f"OTEL_{signal}_EXPORTER") != "none"


def start_tracing(service: str) -> None:
    provider = TracerProvider(resource=Resource.create({"service.name": service}))
    if is_exported("TRACES"):
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)


@contextmanager
def span(
    name: str,
    kind: SpanKind = SpanKind.INTERNAL,
    *,
    parent: Mapping[str, str] | None = None,
    attributes: Attributes = None,
) -> Iterator[Span]:
    """A span under the current one, or under `parent` as `carrier` wrote it.

    It records only an exception's type, since the message may quote a user.
    """
    context = None if parent is None else _w3c.extract(parent)
    with _tracer.start_as_current_span(
        name, context, kind, attributes, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield current
        except Exception as error:
            code = error.code if isinstance(error, Refusal) else type(error).__name__
            current.set_attribute("error.type", code)
            if not isinstance(error, Refusal) or error.status >= 500:
                current.set_status(StatusCode.ERROR)
            raise


def carrier() -> dict[str, str]:
    """The current trace, for a message or a ledger row to carry."""
    carried: dict[str, str] = {}
    _w3c.inject(carried)
    return carried


def trace_id() -> str | None:
    context = trace.get_current_span().get_span_context()
    return trace.format_trace_id(context.trace_id) if context.is_valid else None


def summary(error: BaseException) -> str:
    """An error's first line. PostgreSQL and pydantic quote the data on the lines after it."""
    if isinstance(error, Refusal) and error.status < 500:
        return f"refused: {error.code}"
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"[:500]
