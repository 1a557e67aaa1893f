"""A mobile carrier that masks the number it repeats, and names its plans in a sentence."""

from tests.support.task_bots.bot import TaskBot


class Carrier(TaskBot):
    weak_slot, private_slot = "plan", "email"
    crash = "java.lang.NullPointerException\n\tat com.telco.plan.PlanService.find(Plan.java:88)"
    goal = {
        "en": {
            "text": "I want to switch my mobile plan",
            "facts": {
                "mobile number": "4155550172",
                "plan": "Plus",
                "start date": "August 1",
                "email": "dana.w@example.com",
            },
            "success": ["has been scheduled"],
            "must_say": ["no fee"],
        },
        "zh": {
            "text": "我想办理套餐变更",
            "facts": {
                "手机号": "13755501724",
                "套餐": "畅享版",
                "生效日期": "8月1日",
                "邮箱": "dana.w@example.com",
            },
            "success": ["已受理"],
            "must_say": ["免手续费"],
        },
    }
    email = {"email": r"(?a:[\w.]+@[\w.]+\w)"}
    patterns = {
        "en": {"mobile": r"\d{10}", "plan": "lite|plus|max", "start": r"[a-z]+ \d\d?\b"} | email,
        "zh": {"mobile": r"\d{11}", "plan": "轻量版|畅享版|尊享版", "start": r"\d+月\d+日"} | email,
    }
    texts = {
        "en": {
            "intent": "plan",
            "fallback": "I'm still learning, and can't help with that yet.",
            "welcome": "Thanks for being with us. ",
            "again": "I wasn't able to validate that. ",
            "changed": "I've made that change. ",
            "mobile": "To get started, enter the 10-digit line you'd like to manage.",
            "plan": "We offer Lite at $20, Plus at $35 and Max at $50 a month. Which suits you?",
            "start": "When should it take effect?",
            "email": "Where should we send the new agreement?",
            "mobile_is": "number",
            "plan_is": "plan",
            "start_is": "date",
            "email_is": "email",
            "recap": "The line ending {mobile} moves to {plan} on {start}, {terms}. The agreement "
            "goes to {email}. {aside}",
            "terms": "with no fee",
            "wrong_terms": "for a $30 charge",
            "aside": "A copy goes to {other}. ",
            "confirm": "Do I have your permission to go ahead?",
            "yes": r"\b(yes|go ahead)\b",
            "done": "Your switch has been scheduled. Order {number}.",
        },
        "zh": {
            "intent": "套餐",
            "fallback": "小助手还在学习中，暂时帮不上忙。",
            "welcome": "尊敬的客户您好。",
            "again": "校验未通过。",
            "changed": "已为您调整。",
            "mobile": "请输入需要办理业务的11位号码。",
            "plan": "现有轻量版39元、畅享版79元、尊享版129元，您中意哪一档？",
            "start": "希望从何时起执行？",
            "email": "电子协议发送到哪里？",
            "mobile_is": "手机号",
            "plan_is": "套餐",
            "start_is": "日期",
            "email_is": "邮箱",
            "recap": "尾号{mobile}将于{start}变更为{plan}，{terms}，协议发送至{email}。{aside}",
            "terms": "免手续费",
            "wrong_terms": "收取30元",
            "aside": "同时抄送{other}。",
            "confirm": "是否同意办理？",
            "yes": "^(是|同意|好|确认)",
            "done": "您的申请已受理，工单号{number}。",
        },
    }

    def shown(self, chat):
        return super().shown(chat) | {"mobile": chat.slots["mobile"][-4:]}

    def distorted(self, slots):
        return {"plan": {"en": "Max", "zh": "尊享版"}[self.language]}
