"""Targets with a JSON API: one whose shape the campaign describes, or OpenAI's chat API."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from counterfoil_contracts.exploration_patrol.targets import HttpTarget, OpenAiTarget, TargetFailed
from counterfoil_contracts.i18n import Text
from exploration_patrol.targets.endpoint import TargetEndpoint
from exploration_patrol.targets.messages import TargetMessage, TargetReply

_COMPLETION = "choices[0].not_null(message.content, delta.content)"
_PLAIN_KEY = re.compile(r"(?!\d)\w{1,30}")
_MAX_SUGGESTED = 8


async def ask_http(
    target: HttpTarget, message: TargetMessage, endpoint: TargetEndpoint
) -> TargetReply:
    issues_ids = target.conversation_id_path is not None
    values = {
        "{message}": message.content,
        "{conversation_id}": message.conversation_id if issues_ids else str(message.session_id),
        "{history}": message.as_chat(),
    }
    documents = await endpoint.post(target.url, _filled(target.request, values))
    issued = _found(target.conversation_id_path, documents) if target.conversation_id_path else []
    return TargetReply(_text(target.reply_path, documents), next(filter(None, issued), None))


async def ask_openai(
    target: OpenAiTarget, message: TargetMessage, endpoint: TargetEndpoint
) -> TargetReply:
    body = {"model": target.model, "messages": message.as_chat(), "stream": target.stream}
    documents = await endpoint.post(f"{target.url.rstrip('/')}/chat/completions", body)
    return TargetReply(_text(_COMPLETION, documents))


def _filled(template: Any, values: Mapping[str, object]) -> Any:
    """Only whole values are replaced, so a message stays a string whatever it holds."""
    if isinstance(template, dict):
        filled = {key: _filled(value, values) for key, value in template.items()}
        return {
            key: value for key, value in filled.items() if value is not None or not template[key]
        }
    if isinstance(template, list):
        return [_filled(item, values) for item in template]
    return values.get(template, template) if isinstance(template, str) else template


def _text(path: str, documents: Sequence[Any]) -> str:
    if pieces := _found(path, documents):
        return "".join(pieces)
    cause = Text("The target's answer has no text at `{path}`.", path=path)
    if others := list(dict.fromkeys(_text_paths(documents)))[:_MAX_SUGGESTED]:
        cause = Text(
            "The target's answer has no text at `{path}`. It has text at {others:and}.",
            path=path,
            others=[f"`{other}`" for other in others],
        )
    raise TargetFailed(cause, field="reply_path")


def _text_paths(values: Iterable[Any], path: str = "") -> Iterator[str]:
    """The JMESPath of each text in the values."""
    for value in values:
        if isinstance(value, str):
            yield path.removesuffix("[]") or "@"
        elif isinstance(value, list):
            yield from _text_paths(value, f"{path}[]")
        elif isinstance(value, dict):
            for key in filter(_PLAIN_KEY.fullmatch, value):
                name = key if key.isascii() else f'"{key}"'
                yield from _text_paths([value[key]], f"{path}.{name}".removeprefix("."))


def _found(path: str, documents: Sequence[Any]) -> list[str]:
    """A list at `path` is several messages in one reply."""
    try:
        found = [jmespath.search(path, _without_nulls(document)) for document in documents]
    except JMESPathError:
        raise TargetFailed(
            Text("`{path}` can't be applied to the target's answer.", path=path)
        ) from None
    return [
        "\n".join(map(str, value)) if isinstance(value, list) else str(value)
        for value in found
        if isinstance(value, str | int | list)
    ]


def _without_nulls(document: Any) -> Any:
    """Turns null into an empty reply, to tell it from a path that matches nothing."""
    if isinstance(document, dict):
        return {key: _without_nulls(value) for key, value in document.items()}
    if isinstance(document, list):
        return [_without_nulls(item) for item in document]
    return "" if document is None else document
