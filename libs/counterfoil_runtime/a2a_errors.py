"""Says what went wrong with an A2A agent, and whether it may have acted."""

import httpx2

from counterfoil_contracts.i18n import Text
from counterfoil_runtime.http_client import (
    ConnectionFailed,
    HostNotAllowed,
    OutboundError,
    status_error,
)


class A2aFailed(Exception):
    def __init__(self, detail: Text, *, delivered: bool) -> None:
        super().__init__(detail)
        self.detail = detail
        self.delivered = delivered
        """Whether the agent may have acted on the message."""


class A2aRefused(A2aFailed):
    """The request was turned away, so nothing was done, and another try is useless."""


def failure_of(error: Exception, *, sent: bool) -> A2aFailed:
    """`sent` says that the card was read, and the error comes from the request itself."""
    cause = error.__cause__ if isinstance(error.__cause__, OutboundError) else error
    detail = _describe(cause)
    if sent and isinstance(cause, HostNotAllowed):
        detail = Text("The agent's card names a URL that is refused. {cause}", cause=detail)
    if _is_refusal(cause):
        return A2aRefused(detail, delivered=False)
    return A2aFailed(detail, delivered=sent and not isinstance(cause, ConnectionFailed))


def _is_refusal(error: BaseException) -> bool:
    from a2a.utils import errors

    if isinstance(error.__cause__, httpx2.HTTPStatusError):
        return error.__cause__.response.status_code in (401, 403, 413)
    return isinstance(
        error,
        HostNotAllowed
        | errors.InvalidParamsError
        | errors.TaskNotFoundError
        | errors.UnsupportedOperationError
        | errors.ContentTypeNotSupportedError,
    )


def _describe(error: BaseException) -> Text:
    """In our own words, since the SDK's errors quote the agent."""
    from a2a.utils.errors import JSON_RPC_ERROR_CODE_MAP

    if isinstance(error, OutboundError):
        return error.detail
    for kind, code in JSON_RPC_ERROR_CODE_MAP.items():
        if type(error) is kind:
            return Text("The agent answered with the JSON-RPC error {code}.", code=code)
    if isinstance(error.__cause__, httpx2.HTTPStatusError):
        return status_error(error.__cause__.response.status_code).detail
    return Text("The agent's answer is an error, or does not follow the A2A protocol.")
