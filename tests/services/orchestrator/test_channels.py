"""Notifications that leave for a group chat. Stand-ins on loopback play the providers."""

import base64
import hmac
import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.feishu import NotifyFeishu
from apprise.plugins.lark import NotifyLark
from apprise.plugins.wecombot import NotifyWeComBot

from counterfoil_contracts.orchestrator.inbox import Channel, ChosenPreferences
from counterfoil_contracts.orchestrator.tasks import TaskPlan
from orchestrator.inbox.channels import ChannelMessage, NotDelivered, send
from tests.support.loopback import Loopback
from tests.support.opera import cut_short
from tests.support.waiting import eventually

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:apprise")

TOKEN, SECRET = "f00dfeedc0ffee", "SEC0ddba11"
LINK = "https://counterfoil.example.com/console/runs/1"
PLUGINS = {
    "wecombot": NotifyWeComBot,
    "dingtalk": NotifyDingTalk,
    "feishu": NotifyFeishu,
    "lark": NotifyLark,
}


class Chats(Loopback):
    """Each provider's limit and form of reply, as documented. Every reply is HTTP 200."""

    def __init__(self):
        super().__init__()
        self.texts, self.queries, self.bodies = [], [], []
        self.refusal = None

    def respond(self, request, body):
        url, sent = urlsplit(request.path), json.loads(body)
        self.queries.append(dict(parse_qsl(url.query)))
        self.bodies.append(sent)
        if "open-apis" in url.path:
            fields, text = ("code", "msg"), sent["content"]["text"]
        else:
            fields, text = ("errcode", "errmsg"), sent["text"]["content"]
        fits = len(text.encode()) <= 2048 if "cgi-bin" in url.path else len(body) <= 20_000
        code, said = self.refusal or ((0, "ok") if fits else (460101, "message too long"))
        if not code:
            self.texts.append(text)
        return 200, {}, json.dumps(dict(zip(fields, (code, said), strict=True))).encode()

    def in_place_of(self, plugin):
        return self.url + urlsplit(plugin.notify_url)._replace(scheme="", netloc="").geturl()


@pytest.fixture
def chats(monkeypatch):
    with Chats() as chats:
        for plugin in PLUGINS.values():
            monkeypatch.setattr(plugin, "notify_url", chats.in_place_of(plugin))
        monkeypatch.setenv("https_proxy", chats.url)  # so that nothing can reach a provider
        yield chats


@pytest.mark.parametrize("scheme", PLUGINS)
async def test_a_short_message_arrives_whole(chats, scheme):
    await send(f"{scheme}://{TOKEN}", ChannelMessage("任务完成", "收入 1,735.00", LINK))

    assert [text.splitlines() for text in chats.texts] == [["任务完成", "收入 1,735.00", LINK]]


@pytest.mark.parametrize("scheme", PLUGINS)
async def test_a_refusal_with_http_200_gives_its_reason_and_no_secret(chats, scheme):
    chats.refusal = 93000, f"invalid webhook url {TOKEN}"

    with pytest.raises(NotDelivered, match=r"93000: invalid webhook url \[secret\]"):
        await send(f"{scheme}://{TOKEN}", ChannelMessage("A title", "A body"))


@pytest.mark.parametrize(
    ("reply", "reason"),
    [((200, {}, b"<html>Sign in to the proxy"), "HTTP 200"), ((502, {}, b"[]"), "HTTP 502")],
)
async def test_a_reply_that_is_not_the_providers_is_no_delivery(chats, reply, reason):
    chats.respond = lambda *_: reply

    with pytest.raises(NotDelivered, match=reason):
        await send(f"wecombot://{TOKEN}", ChannelMessage("A title", "A body"))


@pytest.mark.parametrize("line", ["携程：平均房价 310.00 😀\n", '"\\\n'])
@pytest.mark.parametrize("scheme", PLUGINS)
async def test_a_long_message_is_cut_by_bytes_and_keeps_its_link(chats, scheme, line):
    await send(f"{scheme}://{TOKEN}", ChannelMessage("任务完成", line * 6000, LINK))

    [text] = chats.texts
    assert text.startswith(f"任务完成\n{line * 50}")
    assert text.endswith(f"…\n{LINK}")


async def test_a_cut_leaves_no_part_of_a_figure(chats):
    for padding in range(9):
        await send(f"wecombot://{TOKEN}", ChannelMessage("x" * padding, "1,735.00 " * 300))

    assert {text.split()[-2] for text in chats.texts} == {"1,735.00"}


async def test_dingtalk_gets_its_signature_and_whom_to_mention(chats):
    await send(f"dingtalk://{SECRET}@{TOKEN}?to=13800000000", ChannelMessage("A title", "A body"))

    [query], [body] = chats.queries, chats.bodies
    signed = hmac.digest(SECRET.encode(), f"{query['timestamp']}\n{SECRET}".encode(), "sha256")
    assert (query["access_token"], query["sign"]) == (TOKEN, base64.b64encode(signed).decode())
    assert body["at"]["atMobiles"] == ["13800000000"]


@pytest.mark.long
def test_a_refused_notification_is_parked_with_its_reason_and_can_be_replayed(stack, tmp_path):
    admin, user, gone = stack.admin.client, stack.user("upload"), stack.user()
    with Chats() as chats:
        (tmp_path / "sitecustomize.py").write_text(
            "from apprise.plugins.wecombot import NotifyWeComBot\n"
            f"NotifyWeComBot.notify_url = {chats.in_place_of(NotifyWeComBot)!r}\n"
        )
        redirected = {"PYTHONPATH": tmp_path, "https_proxy": chats.url}
        with stack.restarted_with("orchestrator", redirected, CHANNELS__DESK=f"wecombot://{TOKEN}"):
            for account in (user, gone):
                admin.inbox.choose(ChosenPreferences(channels=[Channel(name="desk")]), account.id)
            admin.accounts.disable(gone.id)
            plan = TaskPlan(name="Gone", cron="0 0 29 2 *", message="hi", account_id=gone.id)
            task = admin.tasks.create(plan)
            admin.assistant.ask(source="schedule", task_id=task.id)
            admin.tasks.delete(task.id)
            sending = "SELECT id FROM tasks WHERE kind IN ('Notify', 'Push')"
            eventually(lambda: not stack.sql("orchestrator", sending))
            to_the_disabled, chats.texts = chats.texts, []

            chats.refusal = 45009, f"api freq out of limit for {TOKEN}"
            user.http.post("/arr/jobs", content=cut_short())
            [parked] = eventually(lambda: list(admin.system.parked("orchestrator")))
            chats.refusal = None
            admin.system.replay("orchestrator", parked.id)

            [text] = eventually(lambda: chats.texts)
    assert "OPERA export" in text
    assert to_the_disabled == []
    assert "desk" in parked.error
    assert "45009: api freq out of limit" in parked.error
    assert TOKEN not in parked.error + stack.home.log("orchestrator").read_text()
