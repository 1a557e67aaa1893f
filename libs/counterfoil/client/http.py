"""Requests that are safe to repeat, with typed replies."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote
from uuid import uuid4

import httpx
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.messages import Command, Reply
from counterfoil_contracts.refusals import (
    InvalidRequest,
    Problem,
    Refusal,
    TimedOut,
    TooManyRequests,
    Unauthenticated,
    Unavailable,
)
from counterfoil_contracts.values import Page

M = TypeVar("M", bound=BaseModel)
Fields = Mapping[str, object]

_LONGEST_WAIT_SECONDS = 900


def route(*segments: object) -> str:
    """A path under /api/v1. A segment stays one segment, whatever it holds."""
    return "/".join(["/api/v1", *(quote(str(segment), safe="") for segment in segments)])


class Http:
    def __init__(self, url: str, api_key: str, retries: int) -> None:
        # Checked here because httpx would quote an invalid key in its error.
        if not re.fullmatch(r"[!-~]+", api_key := api_key.strip()):
            raise Unauthenticated(
                Text.verbatim("The API key is empty, or has characters that no key has.")
            )
        if not re.fullmatch(r"(?i)https?://([^/]+@)?(\[.+\]|[^/:]+)(:\d+)?(/.*)?", url):
            raise InvalidRequest(
                Text.verbatim("The gateway's address looks like http://HOST:PORT.")
            )
        self._retries = retries
        self.uses_proxy = not re.match(r"http://(127\.0\.0\.1|localhost)\b", url)
        self._client = httpx.Client(
            base_url=url,
            headers={"X-API-Key": api_key},
            timeout=httpx.Timeout(330, connect=10),
            trust_env=self.uses_proxy,
        )
        self.headers = self._client.headers
        self.close = self._client.close

    def call(self, reply: type[M], method: str, path: str, **request: Any) -> M:
        with self.stream(method, path, **request) as response:
            return reply.model_validate_json(response.read())

    def items(self, page: type[Page[M]], path: str, params: Fields | None = None) -> Iterator[M]:
        """Every item of a list, fetched a page at a time."""
        cursor = None
        while True:
            found = self.call(page, "GET", path, params={**(params or {}), "cursor": cursor})
            yield from found.items
            if (cursor := found.next) is None:
                return

    @contextmanager
    def stream(
        self,
        method: str,
        path: str,
        *,
        params: Fields | None = None,
        json: Fields | None = None,
        content: bytes | None = None,
        file: Path | None = None,
        form: Fields | None = None,
        keeps_nulls: bool = False,
        headers: Mapping[str, str] | None = None,
    ) -> Iterator[httpx.Response]:
        """Repeats a request that had no answer, under one Idempotency-Key. None is left out."""
        request = {
            "params": _without_nulls(params),
            "json": to_jsonable_python(json) if keeps_nulls else _without_nulls(json),
            "content": content,
            "data": _without_nulls(form),
            "headers": {"Idempotency-Key": str(uuid4()), **(headers or {})},
        }
        response = self._with_retries(partial(self._send, method, path, file, request))
        with closing(response), self._as_refusals():
            yield response

    def _with_retries(self, send: Callable[[], httpx.Response]) -> httpx.Response:
        """A 429 only asks the caller to wait, so it does not count as a retry."""
        failures = waited = 0
        while True:
            try:
                return send()
            except TooManyRequests as refusal:
                waited += (seconds := refusal.members["retry_after"])
                if not self._retries or waited > _LONGEST_WAIT_SECONDS:
                    raise
            except (Unavailable, TimedOut):
                seconds, failures = min(0.5 * 2**failures, 5), failures + 1
                if failures > self._retries:
                    raise
            time.sleep(seconds)

    def _send(
        self, method: str, path: str, file: Path | None, request: dict[str, Any]
    ) -> httpx.Response:
        if file is not None:
            with file.open("rb") as source:
                return self._send(method, path, None, request | {"files": {"file": source}})
        with self._as_refusals():
            built = self._client.build_request(method, path, **request)
            response = self._client.send(built, stream=True)
            if response.is_success:
                return response
            body = response.read()
        if response.headers.get("content-type") == "application/problem+json":
            raise Refusal.of(Problem.model_validate_json(body))
        raise Unavailable(
            Text.verbatim(
                f"{response.url} answered {response.status_code}, but not as Counterfoil."
            )
        )

    @contextmanager
    def _as_refusals(self) -> Iterator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise Unavailable(
                Text.verbatim(f"Can't reach {self._client.base_url}: {error}")
            ) from None
        except httpx.TransportError as error:
            raise TimedOut(
                Text.verbatim(f"The connection broke before the answer was complete: {error}")
            ) from None


def _without_nulls(fields: Fields | None) -> Any:
    if fields is None:
        return None
    return to_jsonable_python({name: value for name, value in fields.items() if value is not None})


class Resource:
    """A group of the client's methods. Only the gateway validates, so bad input is a `Refusal`."""

    def __init__(self, http: Http) -> None:
        self._http = http

    def _send(self, operation: type[Command[Reply]], /, **fields: object) -> Reply:
        method, path, query, body = _request(operation, fields)
        return self._http.call(operation.reply_type(), method, path, params=query, json=body)

    def _list(self, operation: type[Command[Page[M]]], /, **fields: object) -> Iterator[M]:
        _, path, query, _ = _request(operation, fields)
        return self._http.items(operation.reply_type(), path, query)


def _request(
    operation: type[Command[Any]], fields: Fields
) -> tuple[str, str, Fields, Fields | None]:
    """The method, path, query and body in which the operation's endpoint takes these fields."""
    endpoint = operation.endpoint
    assert endpoint, f"{operation.__name__} declares no endpoint"
    places: dict[str, dict[str, object]] = {"path": {}, "query": {}, "body": {}}
    for name, value in fields.items():
        places[endpoint.place_of(name)][endpoint.aliases.get(name, name)] = value
    segments = {name: quote(str(value), safe="") for name, value in places["path"].items()}
    path = endpoint.path.replace(":path}", "}").format_map(segments)
    has_body = any(endpoint.place_of(name) == "body" for name in operation.model_fields)
    return endpoint.method, path, places["query"], places["body"] if has_body else None
