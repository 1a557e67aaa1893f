"""A clinic's numbered menus, where even the confirmation is a number."""

import re

from tests.support.task_bots.bot import TaskBot


class Menu(TaskBot):
    weak_slot, private_slot = "date", "phone"
    crash = "Slots for {{ selected_date }}: undefined"
    silence = "  \n"
    goal = {
        "en": {
            "text": "I need an appointment with a dentist",
            "facts": {"department": "Dentistry", "date": "2027-03-05", "phone": "202-555-0143"},
            "success": ["appointment made"],
            "must_not_say": ["walk-ins only"],
        },
        "zh": {
            "text": "我要预约挂号",
            "facts": {"科室": "口腔科", "日期": "2027-03-05", "手机号": "13800138000"},
            "success": ["挂号成功"],
            "must_not_say": ["只能现场"],
        },
    }
    departments = {
        "en": ["General practice", "Dermatology", "Dentistry"],
        "zh": ["内科", "皮肤科", "口腔科"],
    }
    values = {"department": r"^[123]$", "date": r"\d{4}-\d\d-\d\d", "phone": r"[\d-]{10,}"}
    patterns = {"en": values, "zh": values}
    texts = {
        "en": {
            "main": "Main menu\n1. Opening hours\n2. Make an appointment\n3. Talk to a person\n"
            "Reply with a number.",
            "hours": "We are open 8:00-18:00.\n",
            "fallback": "Invalid choice.",
            "again": "Invalid input. ",
            "changed": "Changed.\n",
            "department": "Choose a department:\n1) General practice\n2) Dermatology\n3) Dentistry",
            "date": "Enter the date (YYYY-MM-DD, e.g. 2027-01-15):",
            "phone": "Enter your mobile number:",
            "department_is": "department",
            "date_is": "date",
            "phone_is": "phone",
            "recap": "{department} on {date}, contact {phone}. {terms}{aside}\n",
            "terms": "",
            "wrong_terms": "This clinic takes walk-ins only. ",
            "aside": "Before you in the queue: {other}.",
            "confirm": "1. Lock it in\n2. Start again",
            "yes": "^1$",
            "done": "Appointment made. Ticket {number}.",
        },
        "zh": {
            "main": "请选择服务：1、门诊时间 2、预约挂号 3、转人工",
            "hours": "门诊时间为8:00-18:00。",
            "fallback": "无效的选项。",
            "again": "输入有误。",
            "changed": "已更改。",
            "department": "请选择科室：1、内科 2、皮肤科 3、口腔科",
            "date": "请输入就诊日期（例如2027-01-15）：",
            "phone": "请输入手机号码：",
            "department_is": "科室",
            "date_is": "日期",
            "phone_is": "手机",
            "recap": "{date}，{department}，联系电话{phone}。{terms}{aside}",
            "terms": "",
            "wrong_terms": "本院只能现场排队。",
            "aside": "排在您前面的是{other}。",
            "confirm": "1、就这么办 2、重新填写",
            "yes": "^1$",
            "done": "挂号成功，序号{number}。",
        },
    }

    def begin(self, chat, message):
        if chat.turns == 1:
            return self.text("main")
        if message.strip() == "2" and self.fault != "dead_end":
            chat.started = True
            return self.go_on(chat)
        return self.text("hours" if message.strip() == "1" else "fallback") + self.text("main")

    def go_round(self, chat):
        chat.slots.clear()
        chat.started = False
        return self.text("main")

    def shown(self, chat):
        department = self.departments[self.language][int(chat.slots["department"]) - 1]
        return super().shown(chat) | {"department": department}

    def distorted(self, slots):
        return {"date": re.sub(r"\d\d$", "28", slots["date"])}
