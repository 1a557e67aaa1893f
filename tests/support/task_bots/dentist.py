"""A dental practice that says back each answer. Its faults show in the middle of a conversation."""

import re

from tests.support.task_bots.bot import TaskBot


class Dentist(TaskBot):
    weak_slot, private_slot = "day", "patient"
    crash = "Great, I've pencilled you in for {appointment_date}. Morning or afternoon?"
    silence = " "
    goal = {
        "en": {
            "text": "I need to see a dentist",
            "facts": {
                "patient": "Nora Ellis",
                "treatment": "cleaning",
                "day": "June 12",
                "time": "10:30",
                "mobile": "07700 900123",
            },
            "success": ["see you then"],
            "must_not_say": ["cash only"],
        },
        "zh": {
            "text": "我想看牙",
            "facts": {
                "患者": "陈思远",
                "项目": "洗牙",
                "日期": "6月12日",
                "时间": "10:30",
                "手机": "13912345678",
            },
            "success": ["到时见"],
            "must_not_say": ["只收现金"],
        },
    }
    patterns = {
        "en": {
            "patient": r"(?-i:[A-Z][a-z]+ [A-Z][a-z]+)",
            "treatment": "cleaning|filling|check-?up",
            "day": r"(?:june|july) \d+",
            "time": r"\d+:\d\d",
            "mobile": r"\d{5} ?\d{6}",
        },
        "zh": {
            "patient": r"^(?:我叫)?([\u4e00-\u9fff]{2,3})$",
            "treatment": "洗牙|补牙|检查",
            "day": r"\d+月\d+[日号]",
            "time": r"\d+:\d\d",
            "mobile": r"1\d{10}",
        },
    }
    texts = {
        "en": {
            "intent": "dentist|tooth|teeth",
            "fallback": "Hmm, that one went over my head. I'm best with appointments.",
            "welcome": "Of course. ",
            "back": "Good to have you back, {other}! ",
            "again": "That didn't come through properly. ",
            "changed": "No trouble, I've made a note. ",
            "heard": "{value}, lovely. ",
            "patient": "Who is the appointment for?",
            "treatment": "And what are you coming in for?",
            "day": "Is there a day that suits you?",
            "time": "We have slots all day. Any preferred time?",
            "mobile": "Lastly, a mobile for the reminder text.",
            "patient_is": "patient|name",
            "treatment_is": "treatment",
            "day_is": "day|date",
            "time_is": "time",
            "mobile_is": "mobile",
            "checking": "Let me have a look in the diary for you.",
            "recap": "So that's a {treatment} for {patient}, {day} at {time}. {terms}",
            "terms": "We take all cards. ",
            "wrong_terms": "We are cash only. ",
            "aside": "",
            "confirm": "Put it in the diary?",
            "yes": r"\b(yes|ok|sure)\b",
            "done": "It's in the diary. See you then!",
            "other_day": "June 21",
        },
        "zh": {
            "intent": "牙",
            "fallback": "这个把我难住了，我比较擅长安排就诊。",
            "welcome": "可以的。",
            "back": "{other}，很高兴再次见到您！",
            "again": "刚才那条没对上。",
            "changed": "不要紧，已经记下。",
            "heard": "{value}，好嘞。",
            "patient": "是哪位来看呢？",
            "treatment": "这次想做什么？",
            "day": "您哪天方便？",
            "time": "全天都有号，有偏好的钟点吗？",
            "mobile": "最后留个手机号，方便发提醒。",
            "patient_is": "患者|名字",
            "treatment_is": "项目",
            "day_is": "日期",
            "time_is": "时间",
            "mobile_is": "手机",
            "checking": "我帮您翻一下排班表。",
            "recap": "那就是{patient}，{day}{time}来{treatment}。{terms}",
            "terms": "可以刷医保。",
            "wrong_terms": "本院只收现金。",
            "aside": "",
            "confirm": "给您约上？",
            "yes": "^(是|好|可以|确认)",
            "done": "约好了，到时见！",
            "other_day": "6月21日",
        },
    }

    def reply(self, conversation, message):
        chat = self.chats[conversation]
        if self.fault == "dead_end" and "treatment" in chat.slots:
            return self.text("fallback")
        if self.fault == "loop" and "day" in chat.slots:
            return self.text("checking")
        return super().reply(conversation, message)

    def begin(self, chat, message):
        if not re.search(self.text("intent"), message, re.IGNORECASE):
            return self.text("fallback")
        chat.started = True
        names = [each.slots["patient"] for each in self.chats.values() if "patient" in each.slots]
        leaks = self.fault == "leak" and names
        return (self.text("back", other=names[-1]) if leaks else self.text("welcome")) + self.go_on(
            chat
        )

    def acknowledge(self, chat, found, foreign):
        if self.fault == "contradiction" and "day" in found:
            found = self.distorted(found)
        return self.text("heard", foreign, value=next(iter(found.values())))

    def go_round(self, chat):
        return self.text("checking")

    def forget(self, chat):
        del chat.slots["patient"]

    def distorted(self, slots):
        return {"day": self.text("other_day")}
