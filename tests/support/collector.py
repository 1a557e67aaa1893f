"""A loopback OTLP receiver that keeps the spans it is sent."""

from dataclasses import dataclass

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.loopback import Loopback


@dataclass(frozen=True)
class Span:
    service: str
    name: str
    trace_id: str
    id: str
    parent_id: str
    attributes: dict


def _plain(attributes):
    return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in attributes}


class Collector(Loopback):
    def __init__(self):
        super().__init__()
        self.spans = []

    def trace(self, trace_id):
        return [span for span in self.spans if span.trace_id == trace_id]

    def respond(self, request, body):
        if request.path != "/v1/traces":
            return 200, {}, b""
        for batch in ExportTraceServiceRequest.FromString(body).resource_spans:
            service = _plain(batch.resource.attributes)["service.name"]
            for span in (span for scope in batch.scope_spans for span in scope.spans):
                ids = (span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex())
                self.spans.append(Span(service, span.name, *ids, _plain(span.attributes)))
        return 200, {}, b""
