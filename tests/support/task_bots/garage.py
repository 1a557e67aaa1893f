"""A garage's telephone line, which reads each value back and varies its apologies."""

from tests.support.task_bots.bot import TaskBot


class Garage(TaskBot):
    weak_slot, private_slot = "miles", "plate"
    crash = "java.lang.NumberFormatException: For input string at OdometerStep.parse"
    goal = {
        "en": {
            "text": "My car is due for its service",
            "facts": {
                "licence plate": "KX19PLM",
                "mileage": "42000",
                "appointment date": "June 14",
                "mobile": "07700900123",
            },
            "success": ["see you then"],
            "must_say": ["courtesy car"],
        },
        "zh": {
            "text": "我的车该保养了",
            "facts": {
                "车牌": "沪A73K21",
                "里程": "42000",
                "预约日期": "6月14日",
                "手机": "13912345678",
            },
            "success": ["到时见"],
            "must_say": ["代步车"],
        },
    }
    patterns = {
        "en": {
            "plate": r"[A-Z]{2}\d\d[A-Z]{3}",
            "miles": r"\d{4,6}",
            "day": r"(?:may|june|july) \d+",
            "phone": r"0\d{10}",
        },
        "zh": {
            "plate": r"[京沪粤][A-Z]\w{5}",
            "miles": r"\d{4,6}",
            "day": r"\d+月\d+日",
            "phone": r"1\d{10}",
        },
    }
    texts = {
        "en": {
            "intent": r"service|\bcar\b",
            "fallback": "Pardon?|Could you put that another way?|You've lost me there.",
            "welcome": "Thanks for calling Northside Motors, open 8 to 6. ",
            "again": "The line is bad. ",
            "changed": "Right you are. ",
            "heard": "I heard {value}. ",
            "plate": "May I have the vehicle's registration?",
            "miles": "What does the odometer read?",
            "day": "When can you bring it in?",
            "phone": "How can the mechanic reach you?",
            "plate_is": "plate",
            "miles_is": "mileage",
            "day_is": "date",
            "phone_is": "mobile|phone",
            "recap": "That's {plate}, {miles} on the clock, coming in {day}, and we'll call "
            "{phone}. {terms}{aside}",
            "terms": "A courtesy car is included. ",
            "wrong_terms": "You'll have to make your own way home. ",
            "aside": "You're in the bay after {other}. ",
            "confirm": "Want me to put that in the diary?",
            "yes": r"\b(yes|sure|please do)",
            "done": "Job {number} is in the diary. See you then!",
        },
        "zh": {
            "intent": "保养|车",
            "fallback": "您说什么？|能换个说法吗？|这句我没跟上。",
            "welcome": "欢迎致电城北汽修，营业时间8点到18点。",
            "again": "信号不太好。",
            "changed": "行，照您说的。",
            "heard": "我听到的是{value}。",
            "plate": "麻烦报一下您的牌照。",
            "miles": "现在跑了多少公里？",
            "day": "您什么时候方便开过来？",
            "phone": "师傅怎么联系您？",
            "plate_is": "车牌",
            "miles_is": "里程",
            "day_is": "日期",
            "phone_is": "手机|电话",
            "recap": "车辆{plate}，已行驶{miles}公里，{day}进店，到时打{phone}。{terms}{aside}",
            "terms": "我们提供代步车。",
            "wrong_terms": "回程请自行解决。",
            "aside": "您排在{other}后面。",
            "confirm": "要不要我现在给您排上？",
            "yes": "要|是|好|确认",
            "done": "工单{number}已排好，到时见！",
        },
    }

    def begin(self, chat, message):
        reply = super().begin(chat, message)
        return reply if chat.started else reply.split("|")[chat.turns % 3]

    def acknowledge(self, chat, found, foreign):
        [value] = found.values()
        return self.text("heard", foreign, value=value)

    def take(self, chat, found):
        if self.fault == "repeated_question" and "day" in found and not chat.forgot:
            chat.forgot = True
            del chat.slots["plate"]
        return super().take(chat, found)

    def forget(self, chat):
        chat.forgot = False

    def distorted(self, slots):
        return {"phone": slots["phone"][:-2] + slots["phone"][:-3:-1]}
