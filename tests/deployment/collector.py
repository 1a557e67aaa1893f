"""Stands in for the OpenTelemetry Collector, on the ports that its configuration names.

It drops spans, and shows Prometheus the latest metrics under the names that OpenTelemetry's
specification gives them there.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate
from pathlib import Path
from threading import Thread

import yaml
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest

latest = {}


def plain(attributes):
    return {
        a.key.replace(".", "_"): str(getattr(a.value, a.value.WhichOneof("value")))
        for a in attributes
    }


def samples(metric):
    name = metric.name.replace(".", "_") + ("_seconds" if metric.unit == "s" else "")
    kind = metric.WhichOneof("data")
    for point in getattr(metric, kind).data_points:
        labels = plain(point.attributes)
        if kind == "histogram":
            bounds = [*map(str, point.explicit_bounds), "+Inf"]
            for bound, count in zip(bounds, accumulate(point.bucket_counts), strict=True):
                yield f"{name}_bucket", labels | {"le": bound}, count
            yield f"{name}_count", labels, point.count
            yield f"{name}_sum", labels, point.sum
        else:
            suffix = "_total" if kind == "sum" and metric.sum.is_monotonic else ""
            yield name + suffix, labels, getattr(point, point.WhichOneof("value"))


def lines(batch, replica):
    for metric in (metric for scope in batch.scope_metrics for metric in scope.metrics):
        for name, labels, value in samples(metric):
            pairs = ",".join(f"{k}={json.dumps(v)}" for k, v in (labels | replica).items())
            yield f"{name}{{{pairs}}} {value}\n"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/v1/metrics":
            for batch in ExportMetricsServiceRequest.FromString(sent).resource_metrics:
                about = plain(batch.resource.attributes)
                replica = {"job": about["service_name"], "instance": about["service_instance_id"]}
                latest[replica["instance"]] = "".join(lines(batch, replica))
        self.send_response(200)
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write("".join(list(latest.values())).encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    config = yaml.safe_load(Path(sys.argv[1].removeprefix("--config=")).read_text())
    for side in config["receivers"]["otlp"]["protocols"]["http"], config["exporters"]["prometheus"]:
        port = int(side["endpoint"].rpartition(":")[2])
        Thread(target=ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever).start()
