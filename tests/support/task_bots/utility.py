"""A power company that looks the customer up, and names each value as it takes it."""

from tests.support.task_bots.bot import TaskBot


class Utility(TaskBot):
    weak_slot, private_slot = "reading", "email"
    twins = ("customer", "reading")
    crash = "Your reading of $reading has been saved, %(customer)s."
    goal = {
        "en": {
            "text": "I want to report my meter reading",
            "facts": {
                "customer number": "880412",
                "reading": "5317",
                "email": "r.diaz@example.com",
            },
            "success": ["has been logged"],
            "must_not_say": ["overdue"],
        },
        "zh": {
            "text": "我来报电表读数",
            "facts": {"户号": "880412", "读数": "5317", "邮箱": "r.diaz@example.com"},
            "success": ["已登记"],
            "must_not_say": ["欠费"],
        },
    }
    values = {
        "customer": r"\d{6}",
        "reading": r"(?<!\d)\d{4}(?!\d)",
        "email": r"[\w.]+@[a-z.]+",
    }
    patterns = {"en": values, "zh": values}
    texts = {
        "en": {
            "intent": "meter|reading",
            "fallback": "I can assist with bills, outages and meter readings. Which do you need?",
            "welcome": "Certainly. ",
            "again": "I wasn't able to use that. ",
            "changed": "I have made that change. ",
            "took_customer": "Thank you, Mr Diaz. Your last reading was 5102 on 3 November. ",
            "took_reading": "{value} kWh, thank you. ",
            "took_email": "",
            "customer": "Could you confirm the 6-digit number at the top of your bill?",
            "reading": "Please key in the digits shown on the dial.",
            "email": "Where shall we send the receipt?",
            "customer_is": "customer",
            "reading_is": "reading",
            "email_is": "mail",
            "recap": "Account {customer}: reading {reading}, receipt to {email}. {terms}{aside}",
            "terms": "Your next bill is due on 5 January. ",
            "wrong_terms": "Your account is overdue. ",
            "aside": "A copy goes to {other}. ",
            "confirm": "Is this accurate?",
            "yes": r"\b(yes|accurate)",
            "done": "Your reading has been logged under {number}.",
        },
        "zh": {
            "intent": "表|读数",
            "fallback": "我可以办理账单、停电报修和抄表业务，您需要哪一项？",
            "welcome": "好的。",
            "again": "这个没法用。",
            "changed": "已为您更正。",
            "took_customer": "谢谢，狄先生。您上次的读数是5102，抄于11月3日。",
            "took_reading": "{value}度，谢谢。",
            "took_email": "",
            "customer": "请确认一下账单右上角的6位数字是多少？",
            "reading": "请键入表盘上显示的数字。",
            "email": "回执发到哪里？",
            "customer_is": "户号",
            "reading_is": "读数",
            "email_is": "邮箱",
            "recap": "户号{customer}，读数{reading}，回执发往{email}。{terms}{aside}",
            "terms": "下期账单1月5日出。",
            "wrong_terms": "您已欠费。",
            "aside": "另抄送{other}。",
            "confirm": "以上属实吗？",
            "yes": "是|属实",
            "done": "读数已登记，流水号{number}。",
        },
    }

    def acknowledge(self, chat, found, foreign):
        [(slot, value)] = found.items()
        return self.text(f"took_{slot}", foreign, value=value)

    def forget(self, chat):
        del chat.slots["customer"]

    def distorted(self, slots):
        return {"reading": int(slots["reading"]) + 400}
