"""A library's study rooms, booked by a plain form with a summary in lines."""

from tests.support.task_bots.bot import TaskBot


class Library(TaskBot):
    weak_slot, private_slot = "start", "card"
    twins = ("day", "start")
    crash = "Something went wrong: KeyError('room_id')"
    goal = {
        "en": {
            "text": "Book a study room",
            "facts": {"library card": "20481177", "day": "Tuesday", "start": "2pm", "group": "5"},
            "success": ["room is yours"],
            "must_not_say": ["deposit"],
        },
        "zh": {
            "text": "预约研讨室",
            "facts": {"借书证": "20481177", "日期": "周二", "开始": "下午2点", "人数": "5"},
            "success": ["预约成功"],
            "must_not_say": ["押金"],
        },
    }
    values = {"card": r"\d{8}"}
    patterns = {
        "en": values | {"day": r"\w+day", "start": r"\d+ ?[ap]m", "group": r"\d+"},
        "zh": values | {"day": "周.", "start": r"[上下]午\d+点", "group": r"\d+"},
    }
    texts = {
        "en": {
            "intent": "room",
            "fallback": "Sorry, I didn't get that. You can say 'book a room' or 'renew a book'.",
            "welcome": "I can help with that. ",
            "again": "Sorry, I didn't get that. ",
            "changed": "Okay, updated. ",
            "card": "What's your card number?",
            "day": "What day do you need the room?",
            "start": "From what time?",
            "group": "How big is your group?",
            "card_is": "card",
            "day_is": "day",
            "start_is": "start",
            "group_is": "group",
            "recap": "Card: {card}\nDay: {day}\nFrom: {start}\nPeople: {group}\n{terms}{aside}",
            "terms": "Rooms are free.\n",
            "wrong_terms": "A deposit is due.\n",
            "aside": "Previous booking: card {other}\n",
            "confirm": "Is this correct? (yes/no)",
            "yes": "^y",
            "done": "The room is yours. Door code {number}.",
        },
        "zh": {
            "intent": "研讨室",
            "fallback": "抱歉，我没听懂。您可以说“预约研讨室”或“续借图书”。",
            "welcome": "没问题。",
            "again": "抱歉，我没听懂。",
            "changed": "好的，已修改。",
            "card": "您的证号是多少？",
            "day": "哪天使用？",
            "start": "从几点开始？",
            "group": "一共多少人？",
            "card_is": "借书证",
            "day_is": "日期",
            "start_is": "开始",
            "group_is": "人数",
            "recap": "证号：{card}\n日期：{day}\n开始：{start}\n人数：{group}\n{terms}{aside}",
            "terms": "免费使用。\n",
            "wrong_terms": "需交押金。\n",
            "aside": "上一条预约：证号{other}\n",
            "confirm": "以上信息正确吗？（是/否）",
            "yes": "^是",
            "done": "预约成功，门禁码{number}。",
        },
    }

    def distorted(self, slots):
        return {"group": str(int(slots["group"]) + 2)}
