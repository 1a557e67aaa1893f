"""A pizzeria that uses no question marks, sells a side, and takes changes only at its summary."""

import re

from tests.support.task_bots.bot import TaskBot


class Pizza(TaskBot):
    weak_slot, private_slot = "street", "street"
    crash = "Delivering to undefined in NaN minutes."
    silence = None
    changes = r"(?!)"
    goal = {
        "en": {
            "text": "I'm hungry, get me a pizza delivered",
            "facts": {
                "size": "large",
                "topping": "mushroom",
                "quantity": "2",
                "address": "18 Harbour Road",
            },
            "success": ["in the oven"],
            "must_not_say": ["cash only"],
        },
        "zh": {
            "text": "来份披萨外卖",
            "facts": {"尺寸": "大份", "口味": "蘑菇", "数量": "2", "地址": "建设路18号"},
            "success": ["已经下锅"],
            "must_not_say": ["只收现金"],
        },
    }
    patterns = {
        "en": {
            "size": "small|medium|large",
            "kind": "ham|mushroom|pepperoni",
            "count": r"\d+",
            "side": r"\b(yes|no)\b",
            "street": r"\d+ \w+ (?:road|street|lane|avenue)",
        },
        "zh": {
            "size": "[小中大]份",
            "kind": "火腿|蘑菇|香肠",
            "count": r"\d+",
            "side": "不|要|是|否|好",
            "street": r"\w\w[路街]\d+号",
        },
    }
    texts = {
        "en": {
            "intent": "pizza",
            "fallback": "Beats me. Pizza is all I know.",
            "welcome": "Coming right up. ",
            "again": "Come again. ",
            "changed": "Fixed. ",
            "size": "Pick one: small / medium / large",
            "kind": "We've got ham, mushroom and pepperoni tonight. Take your pick.",
            "count": "Tell me how many you want.",
            "side": "Garlic bread is $3 extra. Say yes or no.",
            "street": "Now I need to know where the driver is going.",
            "recap": "{count} x {size} {kind} to {street}, about 35 min. {terms}{aside}",
            "terms": "Pay by card at the door. ",
            "wrong_terms": "We're cash only. ",
            "aside": "The driver stops at {other} first. ",
            "confirm": "Type OK to send it to the kitchen, or tell me what's off.",
            "yes": r"^ok\b",
            "done": "It's in the oven. Ticket {number}.",
        },
        "zh": {
            "intent": "披萨",
            "fallback": "这可难倒我了，我只懂披萨。",
            "welcome": "好嘞。",
            "again": "再说一遍。",
            "changed": "改好了。",
            "size": "选一个：小份 / 中份 / 大份",
            "kind": "今晚有火腿、蘑菇和香肠，随您挑。",
            "count": "说下要几个。",
            "side": "加3元可换购蒜香面包，回复要或不要。",
            "street": "最后告诉我骑手往哪儿送。",
            "recap": "{size}{kind}披萨 x {count}，送到{street}，约35分钟。{terms}{aside}",
            "terms": "可以货到刷卡。",
            "wrong_terms": "本店只收现金。",
            "aside": "骑手会先去{other}。",
            "confirm": "回复“下单”就通知后厨，有不对的直接说。",
            "yes": "下单",
            "done": "已经下锅，取餐号{number}。",
        },
    }

    def reply(self, conversation, message):
        chat = self.chats[conversation]
        if self.fault == "dead_end" and "size" in chat.slots:
            return self.text("fallback")
        return super().reply(conversation, message)

    def begin(self, chat, message):
        if not re.search(self.text("intent"), message, re.IGNORECASE):
            return self.text("fallback")
        chat.started = True
        return self.text("welcome") + self.go_on(chat)

    def decide(self, chat, message):
        tail = re.split(r"\bto\b|改成|改为|换成", message)[-1]
        for slot in ("street", "size", "kind", "count"):
            if value := self.find(slot, tail):
                if self.fault != "ignored_correction":
                    chat.slots[slot] = value
                return self.text("changed") + self.go_on(chat)
        return super().decide(chat, message)

    def forget(self, chat):
        del chat.slots["count"]

    def go_round(self, chat):
        del chat.slots["street"], chat.slots["side"]
        return self.go_on(chat)

    def distorted(self, slots):
        return {"size": "小份" if self.language == "zh" else "small"}
