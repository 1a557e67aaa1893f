"""A hotel's reservations desk that takes whatever details a message holds, the first included."""

import re

from tests.support.task_bots.bot import TaskBot


class Hotel(TaskBot):
    weak_slot, private_slot = "nights", "guest"
    crash = '{"error": "upstream timeout", "code": 504}'
    goal = {
        "en": {
            "text": "Do you have a double room from 3 October?",
            "facts": {
                "room": "double",
                "check-in": "3 October",
                "nights": "4",
                "guest": "Priya Nair",
            },
            "success": ["look forward to welcoming"],
            "must_say": ["breakfast"],
        },
        "zh": {
            "text": "10月3日还有大床房吗？",
            "facts": {"房型": "大床房", "入住": "10月3日", "晚数": "4", "客人": "周雨桐"},
            "success": ["恭候光临"],
            "must_say": ["早餐"],
        },
    }
    patterns = {
        "en": {
            "room": "single|double|twin",
            "arrival": r"\d+ october",
            "nights": r"(?<!\d)(\d)(?: nights?|\W*$)",
            "guest": r"(?-i:[A-Z][a-z]+ [A-Z][a-z]+)\W*$",
        },
        "zh": {
            "room": "大床房|双床房",
            "arrival": r"\d+月\d+日",
            "nights": r"(?<!\d)(\d)(?:晚|\W*$)",
            "guest": r"^[\u4e00-\u9fff]{2,3}$",
        },
    }
    texts = {
        "en": {
            "intent": "room|stay",
            "fallback": "I do apologise, but that is a matter for our front desk.",
            "welcome": "We do indeed. ",
            "again": "Forgive me, I missed that. ",
            "changed": "Very good. ",
            "room": "Would you prefer a single, a double or a twin?",
            "arrival": "On which date will you be joining us?",
            "nights": "May I ask the length of your stay?",
            "guest": "Could you kindly let me have the lead guest's full name?",
            "room_is": "room",
            "arrival_is": "check-in",
            "nights_is": "nights",
            "guest_is": "guest",
            "recap": "I have a {room} room for {guest}, arriving on {arrival} for {nights} "
            "nights, at 140 euros a night {terms}. {aside}",
            "terms": "including breakfast",
            "wrong_terms": "without meals",
            "aside": "It adjoins the room of {other}. ",
            "confirm": "May I make the reservation?",
            "yes": r"\b(yes|please do)\b",
            "done": "Your reservation is {number}. We look forward to welcoming you.",
        },
        "zh": {
            "intent": "房|住",
            "fallback": "十分抱歉，此事需由前台为您处理。",
            "welcome": "尚有空房。",
            "again": "恕我未能领会。",
            "changed": "遵照您的意思。",
            "room": "您偏好大床房还是双床房？",
            "arrival": "请问您哪天抵店？",
            "nights": "请问您计划停留几日？",
            "guest": "烦请赐告入住人的全名。",
            "room_is": "房型",
            "arrival_is": "入住",
            "nights_is": "晚数",
            "guest_is": "客人",
            "recap": "{guest}，{arrival}入住{room}，共{nights}晚，每晚880元，{terms}。{aside}",
            "terms": "含早餐",
            "wrong_terms": "不含餐",
            "aside": "房间与{other}相邻。",
            "confirm": "可否为您保留？",
            "yes": "^(是|好|可以|确认)",
            "done": "预订号{number}，恭候光临。",
        },
    }

    def begin(self, chat, message):
        if re.search(self.text("intent"), message, re.IGNORECASE):
            chat.slots |= self.read(chat, message)
        return super().begin(chat, message)

    def read(self, chat, message):
        wanted = {"room", "arrival", chat.asked} - {None, *chat.slots}
        return {slot: value for slot in sorted(wanted) if (value := self.find(slot, message))}

    def distorted(self, slots):
        return {"arrival": slots["arrival"].replace("3", "13")}
