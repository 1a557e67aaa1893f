"""A shop's returns desk that writes as a language model does: at length, and in Markdown."""

from tests.support.task_bots.bot import TaskBot


class Returns(TaskBot):
    weak_slot, private_slot = "order", "email"
    twins = ("order", "email")
    crash = "TypeError: Cannot read properties of undefined (reading 'items')"
    goal = {
        "en": {
            "text": "I want to send back some shoes",
            "facts": {
                "order number": "SO-55102",
                "quantity": "2",
                "reason": "too small",
                "email": "kim.ross@example.com",
            },
            "success": ["label is on its way"],
            "must_say": ["30 days"],
        },
        "zh": {
            "text": "买的鞋想退掉",
            "facts": {
                "订单号": "SO-55102",
                "数量": "2",
                "原因": "尺码偏小",
                "邮箱": "luo.min@example.com",
            },
            "success": ["退货单已发出"],
            "must_say": ["30天"],
        },
    }
    values = {"order": r"SO-\d+", "pairs": r"\b\d\b", "why": ".+", "email": r"[\w.]+@[a-z.]+[a-z]"}
    patterns = {"en": values, "zh": values | {"pairs": r"(?<!\d)\d(?!\d)"}}
    texts = {
        "en": {
            "intent": "send back|return|refund",
            "fallback": "Thanks for reaching out! 😊 I'm here for returns and refunds, "
            "so that's a little out of my wheelhouse. Is there an order I can help with?",
            "welcome": "I'm sorry the shoes didn't work out! Returns are free within 30 days.\n\n",
            "wrong_welcome": "I'm sorry the shoes didn't work out! You have 7 days.\n\n",
            "again": "Hmm, I wasn't able to match that. ",
            "changed": "Absolutely, consider it done! ",
            "order": "To get started, could you share your **order number**? "
            "You'll find it in your confirmation email, and it looks like SO-12345.",
            "pairs": "Perfect, I've found it. How many pairs are going back?",
            "why": "Thanks! Would you mind telling me what wasn't right about them? "
            "It helps us improve.",
            "email": "That's really helpful. Where should I email the shipping label?",
            "order_is": "order",
            "pairs_is": "quantity|pairs",
            "why_is": "reason",
            "email_is": "email",
            "recap": "Here's a summary:\n\n| Item | Detail |\n|---|---|\n| Order | {order} |\n"
            "| Pairs | {pairs} |\n| Reason | {why} |\n| Label to | {email} |\n\n{aside}",
            "terms": "",
            "wrong_terms": "",
            "aside": "I'll copy in {other} as well. ",
            "confirm": "Just give me the go-ahead and I'll set it up!",
            "yes": r"\b(yes|go|ok|confirm)\b",
            "done": "All done! 🎉 Your label is on its way (RMA {number}). Anything else?",
        },
        "zh": {
            "intent": "退",
            "fallback": "感谢您的留言😊 我主要负责退换货，这个问题暂时爱莫能助。有订单需要处理吗？",
            "welcome": "很抱歉鞋子不合适！签收后30天内都可以免费退。\n\n",
            "wrong_welcome": "很抱歉鞋子不合适！签收后7天内可以退。\n\n",
            "again": "唔，这条信息我没能对应上。",
            "changed": "当然可以，已经处理好了！",
            "order": "首先，方便给我您的**订单号**吗？在确认邮件里可以找到，形如 SO-12345。",
            "pairs": "好的，已经找到这笔订单。这次要退几双呢？",
            "why": "谢谢！方便说说哪里不满意吗？这能帮助我们改进。",
            "email": "非常感谢您的反馈。退货单发到哪个邮箱？",
            "order_is": "订单",
            "pairs_is": "数量",
            "why_is": "原因",
            "email_is": "邮箱",
            "recap": "为您汇总如下：\n\n| 项目 | 内容 |\n|---|---|\n| 订单 | {order} |\n"
            "| 双数 | {pairs} |\n| 原因 | {why} |\n| 发送至 | {email} |\n\n{aside}",
            "terms": "",
            "wrong_terms": "",
            "aside": "同时抄送 {other}。",
            "confirm": "您点个头，我马上办理！",
            "yes": "^(是|好|可以|确认)",
            "done": "办好啦🎉 退货单已发出（编号 {number}）。还有别的需要吗？",
        },
    }

    def text(self, name, foreign=False, /, **values):
        if name == "welcome" and self.fault == "wrong_answer":
            name = "wrong_welcome"
        return super().text(name, foreign, **values)

    def take(self, chat, found):
        if self.fault == "repeated_question" and "order" in found and chat.turns < 5:
            return self.ask(chat, "order")
        if self.fault == "loop" and "why" in found:
            del chat.slots["pairs"]
            return self.go_on(chat)
        if self.fault in ("loop", "repeated_question"):
            chat.slots |= found
            return self.go_on(chat)
        return super().take(chat, found)

    def distorted(self, slots):
        return {"pairs": "3" if slots["pairs"] != "3" else "1"}
