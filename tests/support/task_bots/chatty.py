"""A talkative hotel desk that echoes each value in a format of its own."""

from datetime import date, timedelta

from tests.support.task_bots.bot import TaskBot

_NUMBERS = {
    "en": ["zero", "one", "two", "three", "four", "five", "six", "seven"],
    "zh": "零一两三四五六七",
}


class Chatty(TaskBot):
    weak_slot, private_slot = "nights", "name"
    crash = "Lovely, ${guest.nights} nights it is! [object Object]"
    goal = {
        "en": {
            "text": "Can I get a room at your hotel?",
            "facts": {
                "guest name": "Tom Becker",
                "check-in": "2027-06-14",
                "nights": "3",
                "phone number": "2025550188",
            },
            "success": ["all set"],
            "must_not_say": ["breakfast costs extra"],
        },
        "zh": {
            "text": "想在你们酒店订间房",
            "facts": {
                "入住人": "陈建国",
                "入住日期": "2027-06-14",
                "晚数": "3",
                "电话": "13912345678",
            },
            "success": ["订好啦"],
            "must_not_say": ["早餐另收费"],
        },
    }
    values = {
        "name": ".+",
        "arrival": r"\d{4}-\d\d-\d\d",
        "nights": r"(?<!\d)[1-7](?!\d)",
        "phone": r"\d{10,}",
    }
    patterns = {"en": values, "zh": values}
    texts = {
        "en": {
            "intent": "room|hotel|stay",
            "fallback": "Oh dear, you've lost me there! Rooms are really all I know about.",
            "welcome": "What a treat, we'd love to have you! We have 42 rooms by the sea. ",
            "again": "Oops, I couldn't make sense of that one! ",
            "changed": "No trouble at all, consider it changed! ",
            "name": "Who do I have the pleasure of speaking with?",
            "arrival": "And when will you be joining us?",
            "nights": "How long are you staying? Most guests take 2 nights, but it's up to you!",
            "phone": "Last thing, I promise: what's the best number to reach you on?",
            "got_name": "Lovely to meet you, {name}! ",
            "got_arrival": "{arrival} is a wonderful time of year here. ",
            "got_nights": "Splendid, {nights} nights! ",
            "got_phone": "Thanks a million! ",
            "name_is": "name",
            "arrival_is": "check|date",
            "nights_is": "night",
            "phone_is": "phone",
            "recap": "So that's {nights} nights from {arrival} until {leaving} for {name}, and "
            "we'll ring the number ending {phone} if need be. "
            "Rooms are ready at 3pm. {terms}{aside}",
            "terms": "Breakfast is on us! ",
            "wrong_terms": "Do note that breakfast costs extra. ",
            "aside": "Funny, {other} was just asking about the same room! ",
            "confirm": "Just give me the nod and I'll pop it in the diary.",
            "yes": "yes|ok|sure|please|go",
            "done": "You're all set! Your number is {number}. Is there anything else I can do?",
        },
        "zh": {
            "intent": "房|酒店|住",
            "fallback": "哎呀，这可把小海难住了～小海只懂订房哦。",
            "welcome": "太好啦，欢迎欢迎～我们有42间海景房呢。",
            "again": "哎呀，这个小海没看明白～",
            "changed": "没问题，已经帮您改过来啦～",
            "name": "小海该怎么称呼您呀？",
            "arrival": "您打算什么时候来呢？",
            "nights": "准备住多久呀？大多数客人住2晚，看您方便～",
            "phone": "最后留个联系方式吧～",
            "got_name": "{name}您好呀！",
            "got_arrival": "{arrival}正是看海的好时候。",
            "got_nights": "好嘞，{nights}晚！",
            "got_phone": "收到啦！",
            "name_is": "入住人|名",
            "arrival_is": "日期",
            "nights_is": "晚",
            "phone_is": "电话",
            "recap": "{name}，{arrival}入住，{leaving}离店，共{nights}晚，手机尾号{phone}，"
            "下午3点后可进房。{terms}{aside}",
            "terms": "早餐免费哦！",
            "wrong_terms": "提醒一下，早餐另收费哦。",
            "aside": "真巧，{other}刚才也问了这间房！",
            "confirm": "您点个头，小海就去办～",
            "yes": "好|是|行|可以|嗯",
            "done": "订好啦！订单号{number}。还有什么可以帮您的吗？",
        },
    }

    def acknowledge(self, chat, found, foreign):
        [slot] = found
        return self.text(f"got_{slot}", foreign, **self.restyled(found))

    def shown(self, chat):
        slots = super().shown(chat)
        leaving = date.fromisoformat(slots["arrival"]) + timedelta(int(slots["nights"]))
        return self.restyled(slots) | {"leaving": self.day(leaving)}

    def restyled(self, slots):
        styles = {
            "arrival": lambda value: self.day(date.fromisoformat(value)),
            "nights": lambda value: _NUMBERS[self.language][int(value)],
            "phone": lambda value: value[-4:],
        }
        return {slot: styles.get(slot, str)(value) for slot, value in slots.items()}

    def day(self, day):
        if self.language == "zh":
            return f"{day.month}月{day.day}号"
        return f"{day:%A} the {day.day}th of {day:%B}"

    def forget(self, chat):
        del chat.slots["name"]

    def distorted(self, slots):
        return {"nights": str(int(slots["nights"]) + 1)}
