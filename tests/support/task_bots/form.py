"""A restaurant's form: one question after another, then a labelled summary."""

from tests.support.task_bots.bot import TaskBot


class Form(TaskBot):
    weak_slot, private_slot = "time", "name"
    twins = ("day", "time")
    crash = "Traceback (most recent call last):\n  File \"form.py\", line 41\nKeyError: 'time'"
    goal = {
        "en": {
            "text": "I'd like to book a table",
            "facts": {"name": "Alice Moore", "party size": "4", "day": "Friday", "time": "7pm"},
            "success": ["is booked"],
            "must_not_say": ["deposit"],
        },
        "zh": {
            "text": "我想订个位子",
            "facts": {"姓名": "王丽", "人数": "4", "日期": "周五", "时间": "19:00"},
            "success": ["预订成功"],
            "must_not_say": ["押金"],
        },
    }
    patterns = {
        "en": {
            "people": r"\d+",
            "day": r"(?:mon|tues|wednes|thurs|fri|satur|sun)day",
            "time": r"\d{1,2}(?::\d\d)? ?[ap]m",
            "name": r".+",
        },
        "zh": {"people": r"\d+", "day": r"周.", "time": r"\d{1,2}:\d\d", "name": r".+"},
    }
    texts = {
        "en": {
            "intent": "book|table|reserv",
            "fallback": "Sorry, I didn't understand. I can book a table for you.",
            "welcome": "Sure. ",
            "again": "That doesn't look right. ",
            "changed": "Updated. ",
            "people": "How many people will be dining?",
            "day": "Which day would you like to come?",
            "time": "What time?",
            "name": "What name should I put the booking under?",
            "people_is": "party|people",
            "day_is": "day|date",
            "time_is": "time",
            "name_is": "name",
            "recap": "Guests: {people}\nDay: {day}\nTime: {time}\nName: {name}\n{terms}{aside}",
            "terms": "Booking is free. ",
            "wrong_terms": "A deposit is due on arrival. ",
            "aside": "You will sit next to {other}. ",
            "confirm": "Shall I confirm the booking? (yes/no)",
            "yes": r"\b(yes|confirm)",
            "done": "Your table is booked. Reference R-{number}.",
        },
        "zh": {
            "intent": "订|位",
            "fallback": "抱歉，我没有听懂。我可以帮您订位。",
            "welcome": "好的。",
            "again": "格式不正确。",
            "changed": "已修改。",
            "people": "请问几位用餐？",
            "day": "请问哪天过来？",
            "time": "请问几点到店？",
            "name": "请问您贵姓？",
            "people_is": "人",
            "day_is": "日期|周",
            "time_is": "时间",
            "name_is": "名",
            "recap": "人数：{people}\n日期：{day}\n时间：{time}\n姓名：{name}\n{terms}{aside}",
            "terms": "订位免费。",
            "wrong_terms": "到店需付押金。",
            "aside": "您的邻桌是{other}。",
            "confirm": "是否确认预订？",
            "yes": "是|确认|好",
            "done": "预订成功，编号R-{number}。",
        },
    }

    def distorted(self, slots):
        return {"people": int(slots["people"]) + 1}
