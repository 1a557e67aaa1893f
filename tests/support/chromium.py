"""Headless Chromium, driven over its debugging pipe. It can resolve no host name."""

import json
import os
import signal
import subprocess
from itertools import count
from queue import SimpleQueue
from threading import Thread

from tests.support.programs import needed
from tests.support.waiting import SECONDS

_FLAGS = (
    "--headless",
    "--no-sandbox",  # it has none for root, and opens only the tests' own pages
    "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-gpu",
    "--no-first-run",
    "--window-size=800,600",
)


class Chromium:
    def __init__(self, profile):
        program = needed("chromium")
        # It takes its commands on descriptor 3 and answers on 4.
        launch = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program]
        self._process = subprocess.Popen(
            [*launch, *_FLAGS, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._ids, self._messages, self.events = count(1), SimpleQueue(), []
        self._reader = Thread(target=self._read, daemon=True)
        self._reader.start()
        self._session = None
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)["sessionId"]
        for domain in ("Page", "Network", "Debugger"):
            self.call(f"{domain}.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._reader.join()
        self._process.__exit__(None, None, None)

    def call(self, method, **params):
        message = {"id": (id := next(self._ids)), "method": method, "params": params}
        message |= {"sessionId": self._session} if self._session else {}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (answer := self._next()).get("id") != id:
            pass
        assert "result" in answer, answer
        return answer["result"]

    def open(self, url, until=lambda: False):
        """Returns when the page has loaded, or sooner if `until` comes true."""
        self.events.clear()
        self._url, self._loader = url, self.call("Page.navigate", url=url)["loaderId"]
        self.wait(lambda: until() or self._reached("load"))

    def wait(self, until):
        while not until():
            self._next()

    def paint(self):
        """Styles fetch their images and fonts only when something is drawn with them."""
        return self.call("Page.captureScreenshot", optimizeForSpeed=True)["data"]

    def effects(self):
        """What the open page has requested or run."""
        found = []
        for method, params in self._since_opening():
            if method == "Debugger.scriptParsed":
                found.append("a script")
            elif method == "Network.requestWillBeSent":
                url = params["request"]["url"]
                found += [] if url == self._url or url.startswith("data:") else [url]
        return found

    def _reached(self, stage):
        stages = (p for method, p in self._since_opening() if method == "Page.lifecycleEvent")
        return any(p["name"] == stage and p["loaderId"] == self._loader for p in stages)

    def _since_opening(self):
        """What comes before this page's commit is the last page's."""
        committed = False
        for method, params in self.events:
            committed |= method == "Page.lifecycleEvent" and params["loaderId"] == self._loader
            if committed:
                yield method, params

    def _next(self):
        message = self._messages.get(timeout=SECONDS)
        if "method" in message:
            self.events.append((message["method"], message["params"]))
        return message

    def _read(self):
        rest = b""
        while chunk := self._process.stdout.read1():
            *whole, rest = (rest + chunk).split(b"\0")
            for message in whole:
                self._messages.put(json.loads(message))
