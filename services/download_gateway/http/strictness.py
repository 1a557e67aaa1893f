"""Every route refuses the query parameters and body fields that it doesn't take."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from fastapi import Request, params
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute

from counterfoil_contracts.endpoints import MAX_BODY_BYTES
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_runtime.unknown_fields import check_json, check_names, is_list
from download_gateway.http.routing import limited
from download_gateway.http.uploads import is_multipart

_FORM_FIELDS = "x-form-fields"


class _Empty(Model):
    pass


def reads_form(*patterns: str) -> dict[str, Any]:
    """The `openapi_extra` of a page that reads fields by itself, such as `line.*.amount`."""
    return {_FORM_FIELDS: patterns}


async def refuse_unknown_fields(request: Request) -> None:
    """A dependency of the whole app. A route that describes its own body checks it too."""
    route: APIRoute = request.scope["route"]
    if query := request.query_params.multi_items():
        _check((name for name, _ in query), dict(_query_of(route.dependant)), "query.")
    extra, body = route.openapi_extra or {}, route.body_field and route.body_field.field_info
    if isinstance(body, params.Form) or _FORM_FIELDS in extra:
        await _check_form(request, body and body.annotation, extra.get(_FORM_FIELDS, ()))
    elif body:
        check_json(body.annotation, await request.body(), "body.")
    elif "requestBody" not in extra:
        await _check_empty(Request(request.scope, limited(request, MAX_BODY_BYTES)))


def _query_of(dependant: Dependant) -> Iterator[tuple[str, Any]]:
    for parameter in dependant.query_params:
        if fields := getattr(parameter.field_info.annotation, "model_fields", None):
            yield from ((field.alias or name, field.annotation) for name, field in fields.items())
        else:
            yield parameter.alias, parameter.field_info.annotation
    for dependency in dependant.dependencies:
        yield from _query_of(dependency)


async def _check_form(request: Request, model: Any, patterns: tuple[str, ...]) -> None:
    given = [name for name, _ in (await request.form()).multi_items()]
    fields = {name: field.annotation for name, field in (model or _Empty).model_fields.items()}
    matched = [name for name in given if any(fnmatchcase(name, each) for each in patterns)]
    _check(given, dict.fromkeys([*patterns, *matched], str) | fields, "body.")


async def _check_empty(request: Request) -> None:
    """Many clients send `{}` or `null` when they have nothing to send."""
    if not {"content-length", "transfer-encoding"} & set(request.headers):
        return None
    if is_multipart(request):
        async with request.form():
            return await _check_form(request, None, ())
    check_json(_Empty, body := await request.body(), "body.")
    if b"".join(body.split()) in (b"", b"{}", b"null"):
        return None
    await _check_form(request, None, ())
    raise InvalidRequest(Text("This route takes no body. Its parameters are described at /docs."))


def _check(given: Iterable[str], types: dict[str, Any], prefix: str) -> None:
    check_names(given, types, [name for name, kind in types.items() if is_list(kind)], prefix)
