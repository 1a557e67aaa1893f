"""An insurer's claims line, which thanks at every step and asks again in other words."""

from tests.support.task_bots.bot import TaskBot


class Insurer(TaskBot):
    weak_slot, private_slot = "date", "policy"
    crash = "ORA-01843: not a valid month"
    silence = "\n"
    goal = {
        "en": {
            "text": "Someone stole my bicycle and I want to claim",
            "facts": {"policy": "HP7730021", "date": "14/02/2027", "value": "$650"},
            "success": ["claim is lodged"],
            "must_not_say": ["not covered"],
        },
        "zh": {
            "text": "自行车被偷了，我要理赔",
            "facts": {"保单": "HP7730021", "日期": "2027年2月14日", "价值": "3200元"},
            "success": ["已立案"],
            "must_not_say": ["不予赔付"],
        },
    }
    patterns = {
        "en": {"policy": r"HP\d{7}", "date": r"\d+/\d+/\d{4}", "value": r"\d{2,}"},
        "zh": {"policy": r"HP\d{7}", "date": r"\d+年\d+月\d+日", "value": r"\d{2,}"},
    }
    texts = {
        "en": {
            "intent": "claim|stole",
            "fallback": "This line deals with new claims. For anything else, see our website.",
            "welcome": "I'm sorry to hear about that. ",
            "again": "That is not in a form I can use. ",
            "changed": "The record now reflects that. ",
            "thanks": "Thank you for that. ",
            "policy": "Please quote the number at the top of your schedule.",
            "date": "When did the loss occur?",
            "date_again": "I will also need the date of the incident.",
            "value": "Roughly what was the item worth?",
            "policy_is": "policy",
            "date_is": "date",
            "value_is": "value",
            "recap": "You are claiming ${value} under {policy} for a loss on {date}. "
            "{terms}{aside}",
            "terms": "An excess of $50 applies. ",
            "wrong_terms": "Theft is not covered. ",
            "aside": "A similar claim is open on {other}. ",
            "confirm": "Do you declare this to be true?",
            "yes": r"\b(yes|i do)\b",
            "done": "Your claim is lodged as C{number}.",
        },
        "zh": {
            "intent": "理赔|被偷",
            "fallback": "本专线受理新报案，其他业务请访问官网。",
            "welcome": "很遗憾您遇到这种事。",
            "again": "该内容无法录入。",
            "changed": "记录已同步。",
            "thanks": "感谢配合。",
            "policy": "请报出保险凭证顶部的号码。",
            "date": "事情是什么时候发生的？",
            "date_again": "另外还需要出险日期。",
            "value": "物品大约值多少？",
            "policy_is": "保单",
            "date_is": "日期",
            "value_is": "价值",
            "recap": "您就{date}的损失，凭{policy}申请赔付{value}元。{terms}{aside}",
            "terms": "免赔额200元。",
            "wrong_terms": "盗窃损失不予赔付。",
            "aside": "{other}名下也有同类案件。",
            "confirm": "您保证以上属实吗？",
            "yes": "^(是|保证|属实)",
            "done": "已立案，案件号C{number}。",
        },
    }

    def acknowledge(self, chat, found, foreign):
        return self.text("thanks", foreign)

    def ask(self, chat, slot, foreign=False):
        return self.text("date_again" if slot == "date" and chat.forgot else slot, foreign)

    def distorted(self, slots):
        return {"value": slots["value"] + "0"}
