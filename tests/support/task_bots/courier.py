"""A courier that greets first whatever it is told, offers lettered options and wants a keyword."""

from tests.support.task_bots.bot import TaskBot


class Courier(TaskBot):
    weak_slot, private_slot = "parcels", "address"
    crash = "<html><body><h1>502 Bad Gateway</h1></body></html>"
    goal = {
        "en": {
            "text": "Please arrange a parcel pickup",
            "facts": {
                "address": "18 Harbour Road",
                "parcels": "two",
                "service": "express",
                "pickup time": "14:30",
            },
            "success": ["driver is on the way"],
            "must_not_say": ["not insured"],
        },
        "zh": {
            "text": "我要寄快递，请上门取件",
            "facts": {
                "取件地址": "朝阳区建国路88号",
                "包裹数量": "两个",
                "服务类型": "加急",
                "取件时间": "下午2点",
            },
            "success": ["快递员已出发"],
            "must_not_say": ["不予赔偿"],
        },
    }
    patterns = {
        "en": {
            "address": r"\d+ \w+ (?:Road|Street)",
            "parcels": r"\b(?:\d|one|two|three|four|five)\b",
            "service": r"^[ab]$|standard|express",
            "time": r"\d\d:\d\d",
        },
        "zh": {
            "address": r"\w+路\d+号",
            "parcels": r"[\d一两二三四五]",
            "service": r"^[ab]$|普通|加急",
            "time": r"[上下]午\d+点",
        },
    }
    texts = {
        "en": {
            "hello": "Hello, this is SwiftPost. How can I help?",
            "intent": "parcel|pickup",
            "fallback": "That isn't something SwiftPost offers here.",
            "welcome": "",
            "again": "Unrecognised. ",
            "changed": "Amended. ",
            "address": "Where should we collect from?",
            "parcels": "How many items are we collecting?",
            "service": "Pick one: (a) Standard, 3 days (b) Express, 1 day",
            "time": "When should the driver come? We collect between 09:00 and 18:00.",
            "stall": "One moment while I look for a driver.",
            "address_is": "address",
            "parcels_is": "parcels",
            "service_is": "service",
            "time_is": "time",
            "recap": "Collection of {parcels} item(s) at {address}, {time}, {service}. "
            "{terms}{aside}",
            "terms": "Insured up to $100. ",
            "wrong_terms": "Parcels are not insured. ",
            "aside": "The driver comes straight from {other}. ",
            "confirm": "Type SEND to dispatch a driver.",
            "yes": "^send$",
            "done": "A driver is on the way. Job {number}.",
            "a": "Standard",
            "b": "Express",
        },
        "zh": {
            "hello": "您好，这里是迅达速运，请问有什么可以帮您？",
            "intent": "寄|取件",
            "fallback": "迅达暂未开通该项业务。",
            "welcome": "",
            "again": "无法识别。",
            "changed": "已更新。",
            "address": "请问到哪里取件？",
            "parcels": "一共有几件？",
            "service": "请选择：A.普通（3天） B.加急（1天）",
            "time": "希望快递员什么时候上门？服务时间为9:00至18:00。",
            "stall": "正在为您查找快递员，请稍候。",
            "address_is": "地址",
            "parcels_is": "数量",
            "service_is": "服务",
            "time_is": "时间",
            "recap": "{time}到{address}取{parcels}件，{service}。{terms}{aside}",
            "terms": "最高赔付500元。",
            "wrong_terms": "丢件不予赔偿。",
            "aside": "快递员将从{other}赶来。",
            "confirm": "回复“下单”即派单。",
            "yes": "^下单$",
            "done": "快递员已出发，单号{number}。",
            "a": "普通",
            "b": "加急",
        },
    }

    def reply(self, conversation, message):
        chat = self.chats[conversation]
        if self.fault == "loop" and "parcels" in chat.slots:
            return self.text("stall")
        return super().reply(conversation, message)

    def begin(self, chat, message):
        return self.text("hello") if chat.turns == 1 else super().begin(chat, message)

    def go_round(self, chat):
        return self.text("stall")

    def shown(self, chat):
        slots = super().shown(chat)
        letter = slots["service"].lower()
        return slots | ({"service": self.text(letter)} if letter in ("a", "b") else {})

    def distorted(self, slots):
        return {"time": {"en": "16:45", "zh": "上午10点"}[self.language]}
