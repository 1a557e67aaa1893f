"""Routes made from the contracts: one for each operation that declares an `endpoint`."""

from collections.abc import Awaitable, Callable, Iterator
from inspect import Parameter, Signature, cleandoc
from types import NoneType
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Depends, Path, Query
from pydantic import BaseModel, Field, create_model
from pydantic.alias_generators import to_snake
from pydantic.fields import FieldInfo

from counterfoil_contracts.actors import Party
from counterfoil_contracts.catalogue import catalogue
from counterfoil_contracts.download_gateway import Minted
from counterfoil_contracts.endpoints import ApiSection, Endpoint
from counterfoil_contracts.messages import Command
from counterfoil_contracts.models import Incidental
from counterfoil_contracts.values import Blob, Paging
from download_gateway.http.caller import Caller, CurrentCaller, WantedPage
from download_gateway.http.routing import Body, api_router, takes

Operation = type[Command[Any]]

_VOUCHED = (Incidental, Minted, Blob, Party)
"""What a service believes because the gateway sent it, and so no caller may write."""


def declared_routers() -> Iterator[APIRouter]:
    """Sorted so that a fixed segment, as in /artifacts/verification, comes before a parameter."""
    declared = [(m, m.endpoint) for m in catalogue() if issubclass(m, Command) and m.endpoint]
    for operation, endpoint in sorted(declared, key=lambda each: each[1].path):
        yield forwarding_router(operation, endpoint)


def forwarding_router(operation: Operation, endpoint: Endpoint) -> APIRouter:
    async def forward(caller: Caller, body: BaseModel | None = None, **fields: Any) -> Any:
        from_body = {endpoint.body: body} if endpoint.body else dict(body or ())
        return await caller.ask(operation.model_validate(fields | from_body))

    router = api_router(ApiSection(endpoint.tag, prefix=""))
    router.add_api_route(
        endpoint.path,
        _with_parameters(forward, list(_parameters(operation, endpoint))),
        methods=[endpoint.method],
        name=endpoint.name or to_snake(operation.__name__),
        description=cleandoc(operation.__doc__ or ""),
        status_code=endpoint.status,
        response_model=operation.reply_type(),
        openapi_extra=takes(endpoint.max_body_bytes),
    )
    return router


def _parameters(operation: Operation, endpoint: Endpoint) -> Iterator[Parameter]:
    """The signature from which FastAPI reads and describes the request."""
    yield _parameter("caller", CurrentCaller)
    in_body = {}
    for name, field in operation.model_fields.items():
        if name in endpoint.internal:
            continue
        if _is_vouched(field):
            raise TypeError(f"{operation.__name__}.{name} must not come from a caller.")
        match endpoint.place_of(name):
            case "path":
                yield _path_parameter(name, field)
            case "query":
                yield _query_parameter(name, field, endpoint.aliases.get(name))
            case "body":
                in_body[name] = field
    if in_body:
        model = _body_model(operation, endpoint, in_body)
        yield (
            _parameter("body", model | None, None)
            if endpoint.optional_body
            else _parameter("body", model)
        )


def _is_vouched(field: FieldInfo) -> bool:
    """Whether its type has such a part at any depth."""

    def mentions(kind: Any) -> bool:
        nested = getattr(kind, "model_fields", {}).values()
        return (
            kind in _VOUCHED or any(map(mentions, get_args(kind))) or any(map(_is_vouched, nested))
        )

    return mentions(field.rebuild_annotation())


def _path_parameter(name: str, field: FieldInfo) -> Parameter:
    """The operation checks a name itself: Swagger UI would misread a Unicode-aware pattern."""
    if field.annotation is str:
        return _parameter(name, str)
    kind: Any = field.rebuild_annotation()
    if NoneType in get_args(kind):
        kind = get_args(kind)[0]
    return _parameter(name, Annotated[kind, Path()])


def _query_parameter(name: str, field: FieldInfo, alias: str | None = None) -> Parameter:
    kind: Any = field.rebuild_annotation()
    if kind is Paging:
        return _parameter(name, WantedPage)
    if isinstance(kind, type) and issubclass(kind, BaseModel):

        async def gather(**values: Any) -> Any:
            return kind(**values)

        spread = [_query_parameter(*each) for each in kind.model_fields.items()]
        return _parameter(name, Annotated[Any, Depends(_with_parameters(gather, spread))])
    default = Parameter.empty if field.is_required() else field.default
    query = Query(alias=alias, description=field.description)
    return _parameter(name, Annotated[kind, query], default)


def _body_model(operation: Operation, endpoint: Endpoint, fields: dict[str, FieldInfo]) -> Any:
    """A model of the contracts where one has just these fields, so that its name is described."""
    if endpoint.body:
        return fields[endpoint.body].annotation
    for base in operation.__mro__[1:]:
        if getattr(base, "model_fields", {}).keys() == fields.keys() and not endpoint.aliases:
            return base
    definitions: dict[str, Any] = {
        name: Annotated[field.annotation, field, Field(alias=endpoint.aliases.get(name, name))]
        for name, field in fields.items()
    }
    return create_model(f"{operation.__name__}Body", __base__=Body, **definitions)


def _parameter(name: str, kind: Any, default: Any = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind, default=default)


def _with_parameters(
    function: Callable[..., Awaitable[Any]], parameters: list[Parameter]
) -> Callable[..., Awaitable[Any]]:
    function.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return function
