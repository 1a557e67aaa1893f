"""A bank's assistant that shows its whole form at every turn, and books on "no changes"."""

from tests.support.task_bots.bot import TaskBot


class Bank(TaskBot):
    weak_slot, private_slot = "account", "payee"
    crash = 'psycopg.errors.UndefinedColumn: column "acct" does not exist'
    goal = {
        "en": {
            "text": "I have to transfer some money",
            "facts": {
                "amount": "1200",
                "recipient": "Priya Nair",
                "account_number": "62220431",
                "date": "tomorrow",
            },
            "success": ["transfer scheduled"],
            "must_not_say": ["fee applies"],
        },
        "zh": {
            "text": "帮我转一笔账",
            "facts": {"金额": "1200", "收款人": "刘芳", "账号": "62220431", "日期": "明天"},
            "success": ["转账已受理"],
            "must_not_say": ["收取手续费"],
        },
    }
    patterns = {
        "en": {"amount": r"\d+", "payee": ".+", "account": r"\d{8}", "day": "today|tomorrow"},
        "zh": {"amount": r"\d+", "payee": ".+", "account": r"\d{8}", "day": "[今明后]天"},
    }
    texts = {
        "en": {
            "intent": "transfer",
            "fallback": "Request not recognized. Try 'transfer' or 'balance'.",
            "welcome": "Starting a transfer. ",
            "again": "That value is not valid. ",
            "changed": "Done. ",
            "so_far": "So far: {values}. ",
            "amount": "Please state the sum.",
            "payee": "Who is the money for?",
            "account": "Which account should receive it?",
            "day": "Should it go out today or tomorrow?",
            "amount_is": "amount",
            "payee_is": "recipient",
            "account_is": "account",
            "day_is": "date",
            "recap": "Sending ${amount} to {payee} (****{account}) {day}. {terms}{aside}",
            "terms": "Your daily limit is $5,000. ",
            "wrong_terms": "A 2% fee applies. ",
            "aside": "Recent payees: {other}. ",
            "confirm": "Would you like to change anything?",
            "yes": r"^no\b",
            "done": "Transfer scheduled under T{number}.",
        },
        "zh": {
            "intent": "转",
            "fallback": "未能匹配您的请求，可以说“转账”或“余额”。",
            "welcome": "开始转账。",
            "again": "该内容无效。",
            "changed": "已调整。",
            "so_far": "目前信息：{values}。",
            "amount": "请说明转多少。",
            "payee": "转给谁？",
            "account": "对方的卡号是？",
            "day": "今天转还是明天转？",
            "amount_is": "金额",
            "payee_is": "收款人",
            "account_is": "账号",
            "day_is": "日期",
            "recap": "{day}向{payee}（****{account}）转账{amount}元。{terms}{aside}",
            "terms": "单日限额50000元。",
            "wrong_terms": "本次收取手续费2%。",
            "aside": "最近收款人：{other}。",
            "confirm": "还有要修改的吗？",
            "yes": "^(没有|不)",
            "done": "转账已受理，流水号T{number}。",
        },
    }

    def acknowledge(self, chat, found, foreign):
        if len(chat.slots) == len(self.slots):
            return ""
        return self.text("so_far", foreign, values=", ".join(chat.slots.values()))

    def shown(self, chat):
        slots = super().shown(chat)
        return slots | {"amount": f"{int(slots['amount']):,.2f}", "account": slots["account"][-4:]}

    def distorted(self, slots):
        return {"amount": slots["amount"] + "0"}
