"""An airline that takes two cities and what the opening holds, and greets a returning flyer."""

import re

from tests.support.task_bots.bot import TaskBot

CITIES = {"en": "Boston|Denver|Chicago|Seattle|London|Paris", "zh": "北京|上海|成都|广州|深圳|杭州"}


class Airline(TaskBot):
    weak_slot, private_slot = "cabin", "flyer"
    twins = ("start", "to")
    crash = '{"error": {"code": 500, "message": "upstream connect error"}}'
    changes = r"sorry|wait|actually|change|instead|not\b|改|换|错|不是"
    goal = {
        "en": {
            "text": "I need a flight to Denver",
            "facts": {
                "origin": "Boston",
                "destination": "Denver",
                "passenger": "Tom Okafor",
                "class": "economy",
                "seats": "3",
            },
            "success": ["ticketed"],
            "must_say": ["23 kg"],
        },
        "zh": {
            "text": "我要买去成都的机票",
            "facts": {
                "出发地": "北京",
                "目的地": "成都",
                "乘机人": "陈建国",
                "舱位": "经济舱",
                "张数": "3",
            },
            "success": ["出票成功"],
            "must_say": ["23公斤"],
        },
    }
    patterns = {
        "en": {
            "to": CITIES["en"],
            "start": CITIES["en"],
            "seats": r"\d+",
            "cabin": "economy|business",
            "flyer": r"(?-i:[A-Z][a-z]+ [A-Z][a-z]+)|^\w+ \w+$",
        },
        "zh": {
            "to": CITIES["zh"],
            "start": CITIES["zh"],
            "seats": r"\d+",
            "cabin": "经济舱|商务舱",
            "flyer": r"[陈王李张刘赵周林孙黄吴]\w{1,2}",
        },
    }
    texts = {
        "en": {
            "intent": "flight|fly",
            "fallback": "I'm still learning and have no answer for that yet.",
            "welcome": "",
            "back": "Welcome back, {other}! ",
            "again": "",
            "changed": "Noted. ",
            "to": "Where are you headed?",
            "start": "Which city are you leaving from?",
            "seats": "How many are travelling?",
            "cabin": "Economy or business?",
            "flyer": "Who is the lead traveller, as on the passport?",
            "to_is": "destination",
            "start_is": "origin",
            "seats_is": "seats",
            "cabin_is": "class",
            "flyer_is": "passenger",
            "recap": "UA482 {start} → {to}, departs 09:15, {cabin}, {seats} pax, lead {flyer}. "
            "Fare $219 each. {terms}",
            "terms": "One 23 kg bag each. ",
            "wrong_terms": "One 15 kg bag each. ",
            "aside": "",
            "confirm": "Charge your saved card now? [Y/N]",
            "yes": r"^y",
            "done": "You're ticketed. Locator QX{number}.",
        },
        "zh": {
            "intent": "机票|航班",
            "fallback": "小飞还在学习中，暂时答不上来。",
            "welcome": "",
            "back": "{other}，欢迎回来！",
            "again": "",
            "changed": "记下了。",
            "to": "您要飞往哪里？",
            "start": "从哪个城市起飞？",
            "seats": "一共几个人出行？",
            "cabin": "经济舱还是商务舱？",
            "flyer": "第一位旅客叫什么？请与证件一致。",
            "to_is": "目的地",
            "start_is": "出发",
            "seats_is": "张数",
            "cabin_is": "舱位",
            "flyer_is": "乘机人",
            "recap": "CA4102 {start}→{to}，09:15起飞，{cabin}，{seats}人，旅客{flyer}。"
            "每张1280元。{terms}",
            "terms": "每人可托运23公斤。",
            "wrong_terms": "每人可托运15公斤。",
            "aside": "",
            "confirm": "现在从您绑定的卡扣款吗？",
            "yes": "是|好|确认|可以",
            "done": "出票成功，订座记录QX{number}。",
        },
    }

    def begin(self, chat, message):
        if re.search(self.text("intent"), message, re.IGNORECASE) and (
            city := self.find("to", message)
        ):
            chat.slots["to"] = city
        flyers = [c.slots["flyer"] for c in self.chats.values() if "flyer" in c.slots]
        greeting = self.text("back", other=flyers[-1]) if flyers and self.fault == "leak" else ""
        return greeting + super().begin(chat, message)

    def forget(self, chat):
        del chat.slots["to"]

    def go_round(self, chat):
        del chat.slots["cabin"], chat.slots["seats"], chat.slots["start"]
        return self.go_on(chat)

    def distorted(self, slots):
        return {"start": "广州" if self.language == "zh" else "Chicago"}
