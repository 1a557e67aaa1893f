import hashlib
import re

import pytest

from tests.support import opera
from tests.support.waiting import eventually


@pytest.mark.long
def test_the_demo_saves_files_whose_hashes_are_the_ledgers_in_one_trace(stack, tmp_path):
    printed = stack.run("demo", cwd=tmp_path).stdout

    saved = tmp_path / "SAMPLE-2026-3.5.xlsx"
    sha256 = hashlib.sha256(saved.read_bytes()).hexdigest()
    assert stack.sql("artifact-store", "SELECT 1 FROM revisions WHERE sha256 = %s", sha256)
    assert sha256 in printed
    assert "45,349.00" in printed
    assert "missing" not in printed
    assert printed.count("Last night: Occupancy") == printed.count(", morning of ") == 2
    assert "净平均房价 697.68 CNY（估算）" in printed
    [report] = tmp_path.glob("*.html")
    assert hashlib.sha256(report.read_bytes()).hexdigest() in printed
    trace_id = re.search(r"the trace (\w+)", printed)[1]
    levels = "SELECT permission_level FROM runs WHERE trace_id = %s ORDER BY id"
    found = [level for (level,) in stack.sql("orchestrator", levels, trace_id)]
    assert found == ["read", "read", "draft_write", "forbidden"]


def test_the_main_job_is_one_trace(stack, collector, hotel, tmp_path):
    export = tmp_path / "export.xml"
    export.write_bytes(opera.export([opera.row(FULL_NAME="Unmistakable,Name")], hotel))
    client = stack.user("revenue").client

    with client.trace() as trace_id:
        job = client.arr.ingest(export)
        client.files.download(job.days[0].report, tmp_path)

    steps = {
        ("download-gateway", "POST /api/v1/arr/jobs"),
        ("arr-ingest", "AcceptExport"),
        ("arr-ingest", "ProcessJob"),
        ("arr-ingest", "process and validate"),
        ("arr-ingest", "PublishWorkbooks"),
        ("artifact-store", "SaveFile"),
        ("artifact-store", "AuthorizeRead"),
        ("download-gateway", "GET /api/v1/artifacts/{artifact_id}/revisions/{revision}/content"),
    }
    eventually(lambda: steps <= {(s.service, s.name) for s in collector.trace(trace_id)})
    assert job.trace_id == trace_id
    assert stack.sql("download-gateway", "SELECT 1 FROM deliveries WHERE trace_id = %s", trace_id)
    told = str(collector.spans) + "".join(
        log.read_text() for log in stack.home.folder("logs").iterdir()
    )
    assert "Unmistakable" not in told
    assert stack.admin.key not in told
