"""Refusals: raised by a handler, carried as a problem document, raised again for the caller."""

from typing import Any, ClassVar

from pydantic import ConfigDict

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model


class Problem(Model):
    """An RFC 9457 problem document. Some codes add members, such as `findings`."""

    model_config = ConfigDict(extra="allow")

    status: int
    code: str
    title: str = ""
    detail: Text


class Refusal(Exception):
    """A declined request. `code` is stable; `detail` names the cause and the remedy."""

    status: int
    code: str
    _by_code: ClassVar[dict[str, type["Refusal"]]] = {}

    def __init_subclass__(cls) -> None:
        if "code" in vars(cls) and cls._by_code.setdefault(cls.code, cls) is not cls:
            raise TypeError(f"Another refusal has the code {cls.code}.")

    def __init__(self, detail: Text, **members: Any) -> None:
        super().__init__(detail)
        self.detail = detail
        self.members = members

    def problem(self) -> Problem:
        title = self.code.replace("_", " ").capitalize()
        return Problem(
            status=self.status, code=self.code, title=title, detail=self.detail, **self.members
        )

    @classmethod
    def of(cls, problem: Problem) -> "Refusal":
        """The refusal that `problem` describes. An unknown code gives a plain `Refusal`."""
        kind = cls._by_code.get(problem.code, Refusal)
        refusal = kind(problem.detail, **(problem.model_extra or {}))
        refusal.status, refusal.code = problem.status, problem.code
        return refusal


class Unauthenticated(Refusal):
    status, code = 401, "unauthenticated"


class Forbidden(Refusal):
    status, code = 403, "forbidden"


class NotFound(Refusal):
    """There is no such thing, or the caller may not know of it."""

    status, code = 404, "not_found"


class TooLarge(Refusal):
    status, code = 413, "too_large"


class InvalidRequest(Refusal):
    status, code = 422, "invalid_request"


class IdempotencyKeyReused(Refusal):
    status, code = 422, "idempotency_key_reused"


class TooManyRequests(Refusal):
    """Nothing happened. The member `retry_after` is the seconds to wait."""

    status, code = 429, "too_many_requests"


class InternalError(Refusal):
    status, code = 500, "internal_error"


class BytesDamaged(Refusal):
    """Stored bytes are missing, or differ from their recorded size and hash."""

    status, code = 502, "bytes_damaged"


class Unavailable(Refusal):
    """Nothing happened, and the same request may succeed later."""

    status, code = 503, "unavailable"


class TimedOut(Refusal):
    """The outcome is unknown. Repeating the request with the same id is safe, and gives it."""

    status, code = 504, "timed_out"
