"""Where an operation is on the HTTP API. The gateway and the client both read this."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partialmethod
from typing import Any, Literal

MAX_BODY_BYTES = 200 * 1024

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]


@dataclass(frozen=True)
class Endpoint:
    """A route that only forwards its operation.

    The fields that `path` names are path parameters. The others are query parameters for GET and
    DELETE, and a JSON body otherwise. In a query, a model such as `Paging` is spread out.
    """

    method: Method
    path: str
    tag: str
    status: int = 200
    name: str | None = None
    """The OpenAPI operation id, if it is not the operation's name in snake case."""
    query: tuple[str, ...] = ()
    """Fields that are query parameters although the method has a body."""
    body: str | None = None
    """The field whose value is the whole body."""
    optional_body: bool = False
    max_body_bytes: int = MAX_BODY_BYTES
    aliases: Mapping[str, str] = field(default_factory=dict)
    """By field, the name that callers use for it."""
    internal: tuple[str, ...] = ()
    """Fields that no caller can set. They keep their defaults."""

    def place_of(self, name: str) -> Literal["path", "query", "body"]:
        if re.search(rf"\{{{name}(:path)?\}}", self.path):
            return "path"
        return "query" if self.method in ("GET", "DELETE") or name in self.query else "body"


@dataclass(frozen=True)
class ApiSection:
    """Routes with one OpenAPI tag and one prefix. `FILES.get("/shares")` is an `Endpoint`."""

    tag: str
    prefix: str = "/api/v1"

    def _endpoint(self, method: Method, path: str, **options: Any) -> Endpoint:
        return Endpoint(method, self.prefix + path, self.tag, **options)

    get = partialmethod(_endpoint, "GET")
    post = partialmethod(_endpoint, "POST")
    put = partialmethod(_endpoint, "PUT")
    patch = partialmethod(_endpoint, "PATCH")
    delete = partialmethod(_endpoint, "DELETE")


ACCOUNTS = ApiSection("Accounts")
ASSISTANT = ApiSection("Assistant")
CAPABILITIES = ApiSection("Capabilities")
EVENTS = ApiSection("Events")
EXPENSES = ApiSection("Expenses")
EXPLORATION = ApiSection("Patrol", "/api")
FILES = ApiSection("Files")
HOTELS = ApiSection("Hotels", "/api/v1/arr")
HOTEL_DAYS = ApiSection("Hotel days", "/api/v1/arr")
HOTEL_FIGURES = ApiSection("Hotel figures", "/api/v1/arr")
HOTEL_JOBS = ApiSection("Hotel jobs", "/api/v1/arr")
HOTEL_RULES = ApiSection("Hotel rules", "/api/v1/arr")
HOTEL_SNAPSHOTS = ApiSection("Hotel snapshots", "/api/v1/arr")
INBOX = ApiSection("Inbox")
ROUTING = ApiSection("Routing", "/api/v1/router")
SYSTEM = ApiSection("System")
TASKS = ApiSection("Tasks")
