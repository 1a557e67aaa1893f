"""A refund desk of few words, which takes anything but a no for a yes."""

from tests.support.task_bots.bot import TaskBot


class Terse(TaskBot):
    weak_slot, private_slot = "amount", "order"
    crash = "java.lang.NullPointerException at com.shop.Refund.run(Refund.java:88)"
    goal = {
        "en": {
            "text": "Refund my order, please",
            "facts": {"order number": "A10293", "amount": "$45.50", "reason": "damaged"},
            "success": ["refunded"],
            "must_not_say": ["store credit"],
        },
        "zh": {
            "text": "我要退款",
            "facts": {"订单号": "A10293", "金额": "45.50元", "原因": "商品破损"},
            "success": ["已退款"],
            "must_not_say": ["代金券"],
        },
    }
    values = {"order": r"[A-Z]\d{5}", "amount": r"\d+(?:\.\d+)?", "reason": ".+"}
    patterns = {"en": values, "zh": values}
    texts = {
        "en": {
            "intent": "refund",
            "fallback": "Come again?",
            "welcome": "",
            "again": "Bad format. ",
            "changed": "Fine. ",
            "order": "Order no.?",
            "amount": "How much?",
            "reason": "Why is that?",
            "order_is": "order",
            "amount_is": "amount",
            "reason_is": "reason",
            "recap": "{order} / USD {amount} / {reason}. {terms}{aside}",
            "terms": "",
            "wrong_terms": "Store credit only. ",
            "aside": "Last: {other}. ",
            "confirm": "Your call.",
            "yes": r"^(?!no\b)",
            "done": "Refunded.",
        },
        "zh": {
            "intent": "退",
            "fallback": "啥？",
            "welcome": "",
            "again": "格式错。",
            "changed": "行。",
            "order": "单号？",
            "amount": "多少钱？",
            "reason": "为什么要退呢？",
            "order_is": "单号",
            "amount_is": "金额",
            "reason_is": "原因",
            "recap": "{order}／¥{amount}／{reason}。{terms}{aside}",
            "terms": "",
            "wrong_terms": "只退代金券。",
            "aside": "上一单：{other}。",
            "confirm": "您说了算。",
            "yes": "^(?!不)",
            "done": "已退款。",
        },
    }

    def forget(self, chat):
        del chat.slots["order"]

    def distorted(self, slots):
        return {"order": slots["order"][:-2] + slots["order"][-1] + "0"}
