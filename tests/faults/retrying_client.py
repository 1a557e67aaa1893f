"""A client that knows several gateways, and repeats each request until it has an answer."""

import hashlib
import time
from uuid import uuid4

import httpx

from tests.faults.journal import Link, Operation

PATIENCE_SECONDS = 240
_TRY_AGAIN = (429, 503, 504)


class NoFinalAnswer(Exception):
    pass


class RetryingClient:
    def __init__(self, user, urls, journal):
        self.id, self.journal = str(user.id), journal
        self._key, self._urls = user.key, list(urls)
        self._http = httpx.Client(headers={"X-API-Key": user.key}, timeout=60, trust_env=False)
        self.close = self._http.close

    def send(self, method, path, *, expect=(200, 201), **request):
        """One operation. `path` is under /api/v1, unless it begins with /api."""
        path = path if path.startswith("/api/") else f"/api/v1{path}"
        key, retries, deadline = str(uuid4()), [], time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                response = self._http.request(
                    method, self._urls[0] + path, headers={"Idempotency-Key": key}, **request
                )
            except httpx.TransportError as error:
                retries.append(type(error).__name__)
            else:
                if (status := response.status_code) not in _TRY_AGAIN:
                    settled = Operation(f"{method} {path}", key, status, retries)
                    self.journal.operations.append(settled)
                    assert status in expect, f"{settled}: {response.text[:500]}"
                    return response
                retries.append(f"{status} {response.json()['detail']}")
            self._urls.append(self._urls.pop(0))
            time.sleep(min(0.1 * len(retries), 1))
        raise NoFinalAnswer(f"{method} {path} still meets {retries[-1]}")

    def post(self, path, body=None, **request):
        return self.send("POST", path, json=body, **request).json()

    def wait_for_job(self, job):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while job["status"] not in ("completed", "failed"):
            if time.monotonic() > deadline:
                raise NoFinalAnswer(f"the job {job['job_id']} is still {job['status']}")
            job = self.send("GET", f"/arr/jobs/{job['job_id']}", params={"wait": 45}).json()
        return job

    def download(self, file, url=None):
        """A gateway that dies with the last byte has no record of it, so the receipt is checked."""
        url = url or file["download_url"]
        for _ in range(10):
            content = self.send("GET", url).content
            assert hashlib.sha256(content).hexdigest() == file["sha256"], f"{url} gave other bytes"
            if self.send("GET", url.replace("/content", "/receipt")).json()["delivered"]:
                self.journal.promise("delivery", self.id, file["artifact_id"], file["revision"])
                return
            self.journal.reported_failures.append("a download had no record")
        raise AssertionError(f"{url} is never recorded as delivered")

    def expect_link(self, url, sha256):
        """Records what the link must return in the audit."""
        self.journal.links.append(Link(url, self._key, sha256))

    def say(self, message="", *, after=None, **context):
        """Asks again if a run reports an outage. The failed run must have had no effect."""
        body = {"message": message, "context_json": context}
        body["conversation_id"] = after and after["conversation_id"]
        for _ in range(5):
            run = self.post("/orchestrator/run", body)
            self.journal.promise("run", run["run_id"])
            if not (run["status"] == "failed" and run["result"]["degraded"]):
                break
            self.journal.reported_failures.append("a run met an outage")
        assert run["status"] in ("succeeded", "blocked"), run["result"]["answer"]
        return run

    def approve(self, run):
        assert run["requires_confirmation"], run
        id = run["confirmation"]["id"]
        decided = self.post(f"/confirmations/{id}", {"decision": "approve"})
        self.journal.promise("approved call", id)
        return decided
