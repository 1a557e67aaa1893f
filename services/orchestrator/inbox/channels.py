"""Sends a message to an Apprise URL, within the provider's limit.

The group bots of WeCom, DingTalk, Feishu and Lark refuse with HTTP 200 and a code in the reply.
Apprise ignores the code or drops its reason, so for those bots it only parses the URL, and this
module sends the request.
"""

import asyncio
import json
import logging
import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

import httpx2

from counterfoil_contracts.i18n import Text
from counterfoil_runtime.http_client import HttpPolicy, OutboundError, http_client

_WECOM_TEXT_BYTES = 2048
_REQUEST_TEXT_BYTES = 19_000  # DingTalk and Feishu allow 20,000 for the whole request
_LAST_WORD = re.compile(r"[!-~]{1,40}\Z")


class NotDelivered(Exception):
    """`detail` holds no secret."""

    def __init__(self, detail: Text) -> None:
        super().__init__(detail)
        self.detail = detail


@dataclass(frozen=True)
class ChannelMessage:
    title: str
    body: str
    link: str | None = None

    @property
    def content(self) -> str:
        """What goes below the title."""
        return "\n".join(filter(None, (self.body, self.link)))

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (self.title, self.content)))

    def cut_to(self, limit: int, size_of: Callable[[str], int]) -> "ChannelMessage":
        """Shortens the body alone, and never inside a figure."""
        if size_of(self.text) <= limit:
            return self

        def shortened(characters: int) -> "ChannelMessage":
            return replace(self, body=_LAST_WORD.sub("", self.body[:characters]) + "…")

        lengths = range(1, min(len(self.body), limit))
        return shortened(bisect_right(lengths, limit, key=lambda n: size_of(shortened(n).text)))


@dataclass(frozen=True)
class _BotRequest:
    url: str
    body: dict[str, Any]
    secret: str
    code_field: str = "errcode"
    reason_field: str = "errmsg"
    query: dict[str, str] = field(default_factory=dict)


def _utf8_size(text: str) -> int:
    return len(text.encode())


def _json_size(text: str) -> int:
    return _utf8_size(json.dumps(text, ensure_ascii=False))


def _wecom(bot: Any, message: ChannelMessage) -> _BotRequest:
    text = message.cut_to(_WECOM_TEXT_BYTES, _utf8_size).text
    return _BotRequest(bot.api_url, {"msgtype": "text", "text": {"content": text}}, bot.key)


def _dingtalk(bot: Any, message: ChannelMessage) -> _BotRequest:
    text = message.cut_to(_REQUEST_TEXT_BYTES, _json_size).text
    body = {"msgtype": "text", "text": {"content": text}, "at": {"atMobiles": bot.targets}}
    request = _BotRequest(bot.notify_url.format(token=bot.token), body, bot.token)
    if not bot.secret:
        return request
    timestamp, signature = bot.get_signature()
    return replace(request, query={"timestamp": timestamp, "sign": unquote(signature)})


def _feishu(bot: Any, message: ChannelMessage) -> _BotRequest:
    text = message.cut_to(_REQUEST_TEXT_BYTES, _json_size).text
    body = {"msg_type": "text", "content": {"text": text}}
    return _BotRequest(bot.notify_url.format(token=bot.token), body, bot.token, "code", "msg")


def _lark(bot: Any, message: ChannelMessage) -> _BotRequest:
    return replace(_feishu(bot, message), url=bot.webhook_url)


_BOTS = {"wecombot": _wecom, "dingtalk": _dingtalk, "feishu": _feishu, "lark": _lark}


async def send(url: str, message: ChannelMessage) -> None:
    plugin = await asyncio.to_thread(_plugin_for, url)
    if request_for := _BOTS.get(plugin.secure_protocol):
        await _post(plugin, request_for(plugin, message))
    else:
        await asyncio.to_thread(_send_by_apprise, plugin, message)


def _plugin_for(url: str) -> Any:
    import apprise  # slow to import, and most installations have no channel

    logging.getLogger("apprise").disabled = True  # its records quote URLs, which hold secrets
    if (plugin := apprise.Apprise.instantiate(url)) is None:
        raise NotDelivered(Text("Apprise can't read the channel's URL."))
    return plugin


async def _post(bot: Any, request: _BotRequest) -> None:
    policy = HttpPolicy(
        seconds=15, max_bytes=64 * 1024, use_proxy=True, verify_certificate=bot.verify_certificate
    )
    url = httpx2.URL(request.url).copy_merge_params(request.query)
    try:
        async with http_client(policy) as http:
            response = await http.post(url, json=request.body)
    except OutboundError as error:
        raise NotDelivered(error.detail) from None
    try:
        reply = response.json()
        code = reply[request.code_field]
    except (ValueError, LookupError, TypeError):
        raise NotDelivered(
            Text(
                "The provider answered HTTP {status}, with no result.", status=response.status_code
            )
        ) from None
    if code != 0:
        reason = str(reply.get(request.reason_field, "")).replace(request.secret, "[secret]")
        raise NotDelivered(
            Text("The provider refused with code {code}: {reason}", code=code, reason=reason)
        )


def _send_by_apprise(plugin: Any, message: ChannelMessage) -> None:
    import apprise

    if plugin.secure_protocol == "wechat":  # a WeCom application, whose limit is in bytes too
        message = message.cut_to(_WECOM_TEXT_BYTES - 1, _utf8_size)
    text = apprise.NotifyFormat.TEXT  # or a channel that takes HTML would read it as markup
    body = message.content or message.title
    if not apprise.Apprise(plugin).notify(title=message.title, body=body, body_format=text):
        raise NotDelivered(Text("The provider did not take the notification."))
