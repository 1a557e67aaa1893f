"""A leave desk that writes like a language model: Markdown, and several questions at once."""

import re

from tests.support.task_bots.bot import TaskBot

DATE = r"\d{4}-\d\d-\d\d"


class Leave(TaskBot):
    weak_slot, private_slot = "manager", "staff"
    twins = ("first", "last")
    crash = "Thanks, {{ employee.first_name }}! Your approver is {{ approver }}."
    silence = " \n"
    goal = {
        "en": {
            "text": "Can I put in for some time off?",
            "facts": {
                "employee id": "E20417",
                "start date": "2027-03-08",
                "end date": "2027-03-12",
                "approver": "Dana Whitfield",
            },
            "success": ["request has been filed"],
            "must_say": ["paid leave"],
        },
        "zh": {
            "text": "我想请几天假",
            "facts": {
                "工号": "E20417",
                "开始日期": "2027-03-08",
                "结束日期": "2027-03-12",
                "审批人": "周敏",
            },
            "success": ["申请已提交"],
            "must_say": ["带薪"],
        },
    }
    values = {"staff": r"E\d{5}", "first": DATE, "last": DATE, "manager": r"^\D+$"}
    patterns = {"en": values, "zh": values}
    texts = {
        "en": {
            "intent": "time off|leave|holiday",
            "fallback": "Hmm, that's outside what I can do 😅 I handle **leave requests** only.",
            "welcome": "Absolutely, happy to help! 🌴\n\n",
            "again": "I couldn't quite pick that out. ",
            "changed": "No problem, I've amended that. ",
            "staff": "To pull up your record, I'll just need your **staff number**.",
            "both": "Great! Now let me know:\n\n1. Your **first day** away\n"
            "2. Your **last day** away",
            "first": "When does your leave begin?",
            "last": "And when does it finish?",
            "manager": "Nearly there! Who signs off on your leave?",
            "staff_is": "employee|staff",
            "first_is": "start",
            "last_is": r"\bend",
            "manager_is": "approver|manager",
            "round": "Let me look that up for you. One moment, please!",
            "round_too": "Thanks for waiting! I'm still checking on that.",
            "recap": "| Field | Value |\n|---|---|\n| Staff no. | {staff} |\n| From | {first} |\n"
            "| Until | {last} |\n| Sign-off | {manager} |\n\n{terms}{aside}",
            "terms": "This counts as paid leave. ",
            "wrong_terms": "These days will be docked from your salary. ",
            "aside": "Your colleague {other} is away then too. ",
            "confirm": "Does everything look good to you?",
            "yes": r"\b(yes|good|correct|confirm)",
            "done": "All set ✅ Your request has been filed as LV-{number}. Anything else?",
        },
        "zh": {
            "intent": "假",
            "fallback": "这个问题超出我的能力范围啦😅 我只负责**请假申请**。",
            "welcome": "没问题，很高兴为您服务！🌴\n\n",
            "again": "我没能识别出来。",
            "changed": "好嘞，已经帮您调整。",
            "staff": "为了调取档案，我需要您的**员工编号**。",
            "both": "收到！接下来告诉我：\n\n1. 休假的**第一天**\n2. 休假的**最后一天**",
            "first": "假期从哪天起？",
            "last": "休到哪天为止呢？",
            "manager": "快好了！您的假由谁来批？",
            "staff_is": "工号",
            "first_is": "开始",
            "last_is": "结束",
            "manager_is": "审批",
            "round": "我帮您查一下，请稍候！",
            "round_too": "感谢等待！还在核实中。",
            "recap": "| 项目 | 内容 |\n|---|---|\n| 员工编号 | {staff} |\n| 自 | {first} |\n"
            "| 至 | {last} |\n| 批准人 | {manager} |\n\n{terms}{aside}",
            "terms": "本次为带薪假。",
            "wrong_terms": "这几天会从工资里扣除。",
            "aside": "同事{other}那几天也休假。",
            "confirm": "您看这样可以吗？",
            "yes": "可以|是|好|确认",
            "done": "搞定✅ 申请已提交，单号LV-{number}。还有别的需要吗？",
        },
    }

    def reply(self, conversation, message):
        chat = self.chats[conversation]
        if self.fault == "loop" and self.weak_slot in chat.slots:
            chat.turns += 1
            return self.go_round(chat)
        return super().reply(conversation, message)

    def go_round(self, chat):
        return self.text("round" if chat.turns % 2 else "round_too")

    def ask(self, chat, slot, foreign=False):
        return self.text("both" if slot == "first" and "last" not in chat.slots else slot, foreign)

    def read(self, chat, message):
        if chat.asked == "first":
            return dict(zip(("first", "last"), re.findall(DATE, message), strict=False))
        return super().read(chat, message)

    def forget(self, chat):
        del chat.slots["staff"]

    def distorted(self, slots):
        return {"last": "2027-03-21"}
