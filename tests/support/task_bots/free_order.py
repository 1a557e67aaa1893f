"""A ticket office that takes values in any order, from any message, and lists what is missing."""

from tests.support.task_bots.bot import TaskBot

_CITY = "(London|Paris|Berlin|Madrid|Rome|Boston|Chicago)"
_CHENGSHI = "(北京|上海|广州|深圳|杭州|成都|南京)"


class FreeOrder(TaskBot):
    weak_slot, private_slot = "date", "email"
    crash = "Error: TypeError: Cannot read properties of undefined (reading 'fare')"
    goal = {
        "en": {
            "text": "I want a train ticket to Paris",
            "facts": {
                "destination": "Paris",
                "travel date": "March 5",
                "passengers": "2",
                "email": "dana@example.com",
            },
            "success": ["tickets are issued"],
            "must_not_say": ["non-refundable"],
        },
        "zh": {
            "text": "帮我买去上海的火车票",
            "facts": {
                "目的地": "上海",
                "出发日期": "3月5日",
                "张数": "2张",
                "邮箱": "dana@example.com",
            },
            "success": ["已出票"],
            "must_not_say": ["不可退"],
        },
    }
    patterns = {
        "en": {
            "city": _CITY,
            "date": r"(?:March|April) \d+",
            "count": r"(?<![\w@.] )(?<![\w@.])(\d)(?![\w@])|(?:passengers|to):? (\d)\b",
            "email": r"[\w.]+@[\w.]+\w",
        },
        "zh": {
            "city": _CHENGSHI,
            "date": r"\d+月\d+日",
            "count": r"(\d)张",
            "email": r"[a-z0-9.]+@[a-z.]+[a-z]",
        },
    }
    texts = {
        "en": {
            "intent": "ticket|train",
            "fallback": "Hmm, that one is beyond me. Trains are my thing.",
            "again": "I found nothing new in that. ",
            "changed": "Noted. ",
            "need": "I still need {missing}.",
            "and": " and ",
            "city": "where you are going",
            "date": "the date",
            "count": "the number of passengers",
            "email": "an email address",
            "city_is": "destination",
            "date_is": "date",
            "count_is": "passengers",
            "email_is": "email",
            "recap": "{count} tickets to {city} on {date}, $58 each, sent to {email}. "
            "{terms}{aside}",
            "terms": "Refunds until 2 hours before. ",
            "wrong_terms": "They are non-refundable. ",
            "aside": "A copy goes to {other}. ",
            "confirm": "Sound good?",
            "yes": "yes|ok|good|sure",
            "done": "Your tickets are issued. Anything else?",
        },
        "zh": {
            "intent": "票|火车",
            "fallback": "这个我还在学习中，换个话题吧。",
            "again": "没有找到新的信息。",
            "changed": "记下了。",
            "need": "还需要{missing}。",
            "and": "和",
            "city": "目的地",
            "date": "乘车日期",
            "count": "票数",
            "email": "电子邮箱",
            "city_is": "目的地",
            "date_is": "日期",
            "count_is": "张",
            "email_is": "邮箱",
            "recap": "{date}去{city}，共{count}张，每张553元，发送至{email}。{terms}{aside}",
            "terms": "开车前2小时可退。",
            "wrong_terms": "车票不可退。",
            "aside": "同时抄送{other}。",
            "confirm": "这样安排成不成？",
            "yes": "是|好|成$|可以|行",
            "done": "已出票。还有别的需要吗？",
        },
    }

    def begin(self, chat, message):
        if self.fault == "dead_end" or not any(
            w in message for w in self.text("intent").split("|")
        ):
            return self.text("fallback")
        chat.started = True
        return self.take(chat, self.read(chat, message))

    def read(self, chat, message):
        return {slot: value for slot in self.slots if (value := self.find(slot, message))}

    def ask(self, chat, slot, foreign=False):
        missing = [self.text(slot, foreign) for slot in self.slots if slot not in chat.slots]
        return self.text("need", foreign, missing=self.text("and", foreign).join(missing[:2]))

    def forget(self, chat):
        del chat.slots["date"]

    def go_round(self, chat):
        del chat.slots["date"]
        return self.go_on(chat)

    def distorted(self, slots):
        return {"city": {"en": "Berlin", "zh": "南京"}[self.language]}
