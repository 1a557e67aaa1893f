"""A gym's desk that takes a change only at its summary, and goes wrong in words of its own."""

import re

from tests.support.task_bots.bot import TaskBot


class Gym(TaskBot):
    weak_slot, private_slot = "member", "member"
    crash = "Error 500: ClassRoster has no attribute 'capacity'"
    silence = "..."
    changes = r"(?!)"
    goal = {
        "en": {
            "text": "Sign me up for a class",
            "facts": {"membership": "M-7731", "activity": "yoga", "day": "Tuesday", "mats": "2"},
            "success": ["on the list"],
            "must_not_say": ["no refunds"],
        },
        "zh": {
            "text": "我要报名上课",
            "facts": {"会员卡": "M-7731", "课程": "瑜伽", "日子": "周二", "垫子": "2"},
            "success": ["报名成功"],
            "must_not_say": ["概不退款"],
        },
    }
    patterns = {
        "en": {"sport": "yoga|spin|boxing", "member": r"M-\d{4}", "day": r"\w+day", "mats": r"\d"},
        "zh": {"sport": "瑜伽|单车|拳击", "member": r"M-\d{4}", "day": "周.", "mats": r"\d"},
    }
    texts = {
        "en": {
            "intent": "class",
            "fallback": "Oops! That one went over my head.",
            "welcome": "Let's get you moving! ",
            "again": "Hmm, no luck with that. ",
            "changed": "Sorted. ",
            "sport": "What do you fancy trying?",
            "member": "What's printed on the back of your pass?",
            "member_again": "Sorry, which pass was that?",
            "day": "We run it Monday to Saturday. What suits you?",
            "mats": "Mats to borrow?",
            "round": "First we have to pick a class. What do you fancy trying?",
            "recap": "Here's what I have: {sport} on {day} for pass {member}, mats: {mats}. "
            "{terms}{aside}",
            "terms": "Cancel free until noon. ",
            "wrong_terms": "There are no refunds. ",
            "aside": "(Last sign-up: {other}) ",
            "confirm": "Reply YES to lock it in, or tell me what to change.",
            "yes": r"^yes",
            "done": "You're on the list, spot {number}!",
        },
        "zh": {
            "intent": "课",
            "fallback": "哎呀，这把我问住了。",
            "welcome": "动起来！",
            "again": "嗯，这个不行。",
            "changed": "弄好了。",
            "sport": "想练点什么？",
            "member": "您卡片背面印的是什么？",
            "member_again": "不好意思，您是哪张卡来着？",
            "day": "周一到周六都有课，您挑哪天？",
            "mats": "垫子借几块？",
            "round": "得先定课程。想练点什么？",
            "recap": "我这边记的是：{day}的{sport}课，卡{member}，垫子{mats}块。{terms}{aside}",
            "terms": "中午前可免费取消。",
            "wrong_terms": "概不退款。",
            "aside": "（上一位：{other}）",
            "confirm": "回复“是”锁定名额，要改哪项直接说。",
            "yes": "^是",
            "done": "报名成功，名额{number}！",
        },
    }

    def decide(self, chat, message):
        tail = re.split(r"\bto\b|改成|改为|换成", message)[-1]
        for slot in self.slots:
            if value := self.find(slot, tail):
                if self.fault != "ignored_correction":
                    chat.slots[slot] = value
                return self.go_on(chat)
        return super().decide(chat, message)

    def ask(self, chat, slot, foreign=False):
        return self.text("member_again" if slot == "member" and chat.forgot else slot, foreign)

    def go_round(self, chat):
        chat.slots.clear()
        chat.asked = "sport"
        return self.text("round")

    def distorted(self, slots):
        return {"day": "周四" if self.language == "zh" else "Thursday"}
