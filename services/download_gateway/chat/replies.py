"""OpenAI's shapes for a completion, its chunks, a model and an error."""

import json
from dataclasses import dataclass
from uuid import UUID

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import InvalidRequest, Problem
from download_gateway.http.language import accepted_language

PREFIX = "/v1"
MODEL = "counterfoil"

_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class ChatModel(Model):
    id: str = MODEL
    object: str = "model"
    created: int = 0
    owned_by: str = MODEL


class ChatModels(Model):
    object: str = "list"
    data: tuple[ChatModel, ...] = (ChatModel(),)


@dataclass(frozen=True)
class Completion:
    run_id: UUID
    created: int

    def whole(self, content: str, tokens: int) -> str:
        choice = _choice("stop", message={"role": "assistant", "content": content})
        return self._json("chat.completion", choices=[choice], usage=_usage(tokens))

    def chunk(self, finish_reason: str | None = None, **delta: str) -> str:
        return self._json("chat.completion.chunk", choices=[_choice(finish_reason, delta=delta)])

    def usage_chunk(self, tokens: int) -> str:
        return self._json("chat.completion.chunk", choices=[], usage=_usage(tokens))

    def _json(self, kind: str, **fields: object) -> str:
        head = {"id": f"chatcmpl-{self.run_id}", "object": kind, "created": self.created}
        return json.dumps(head | {"model": MODEL} | fields)


def _choice(finish_reason: str | None, **fields: object) -> dict[str, object]:
    return {"index": 0, "finish_reason": finish_reason} | fields


def _usage(tokens: int) -> dict[str, int]:
    """A run counts its language model's tokens as one sum."""
    return {"prompt_tokens": 0, "completion_tokens": tokens, "total_tokens": tokens}


def as_error(request: Request, problem: Problem) -> Response:
    status = 400 if problem.status == InvalidRequest.status else problem.status
    usual = "server_error" if status >= 500 else "invalid_request_error"
    error = {
        "message": problem.detail.render(accepted_language(request)),
        "type": _ERROR_TYPES.get(status, usual),
        "param": None,
        "code": problem.code,
    }
    return JSONResponse({"error": error}, status)
