"""Structured logs: one JSON object a line, with no message text, guest name or secret."""

import json
import logging
import traceback
from datetime import UTC, datetime

from counterfoil_runtime.telemetry import summary, trace_id


class JsonLines(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self.service = service

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self.service,
            "logger": record.name,
            "event": record.getMessage(),
            "trace_id": trace_id(),
        }
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = summary(error)
            line["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(line, ensure_ascii=False)


def start_logging(service: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(service))
    # Libraries log URLs and payloads at INFO.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for ours in ("counterfoil_runtime", service.replace("-", "_")):
        logging.getLogger(ours).setLevel(logging.INFO)
