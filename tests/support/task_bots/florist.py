"""A florist with two names and a free text to keep apart, whose summary has no labels."""

from tests.support.task_bots.bot import TaskBot


class Florist(TaskBot):
    weak_slot, private_slot = "sender", "recipient"
    twins = ("sender", "recipient")
    crash = "TypeError: Cannot read properties of null (reading 'card')"
    goal = {
        "en": {
            "text": "Please send some flowers to my aunt",
            "facts": {
                "your name": "Nina Patel",
                "recipient name": "Ruth Cohen",
                "budget": "$60",
                "card message": "Get well soon",
            },
            "success": ["on their way"],
            "must_not_say": ["artificial"],
        },
        "zh": {
            "text": "帮我给阿姨送束花",
            "facts": {"订花人": "孙悦", "收花人": "黄秀兰", "预算": "300元", "贺卡": "早日康复"},
            "success": ["安排配送"],
            "must_not_say": ["假花"],
        },
    }
    values = {"recipient": ".+", "price": r"\d+", "sender": ".+", "card": ".+"}
    patterns = {"en": values, "zh": values}
    texts = {
        "en": {
            "intent": "flower|bouquet",
            "fallback": "I'm only a humble florist, I'm afraid.",
            "welcome": "How thoughtful. ",
            "again": "A figure, if you would. ",
            "changed": "Of course. ",
            "recipient": "Who are they for?",
            "price": "Roughly what would you like to spend? Bouquets start at $25.",
            "sender": "And who shall I say they're from?",
            "card": "What should the card say?",
            "recipient_is": "recipient",
            "price_is": "budget",
            "sender_is": "your name",
            "card_is": "card",
            "recap": 'A ${price} bouquet for {recipient} from {sender}, with "{card}". '
            "{terms}{aside}",
            "terms": "All cut this morning. ",
            "wrong_terms": "The roses are artificial. ",
            "aside": "{other} loved the same one. ",
            "confirm": "May I wrap them up?",
            "yes": r"\b(yes|please do)",
            "done": "They're on their way, order {number}.",
        },
        "zh": {
            "intent": "花",
            "fallback": "我只是个卖花的呀。",
            "welcome": "真有心。",
            "again": "请给个数。",
            "changed": "当然可以。",
            "recipient": "花是送给谁的？",
            "price": "大概想花多少？花束99元起。",
            "sender": "落款写谁？",
            "card": "卡片上写点什么？",
            "recipient_is": "收花人",
            "price_is": "预算",
            "sender_is": "订花人",
            "card_is": "贺卡",
            "recap": "{sender}送给{recipient}的{price}元花束，附言“{card}”。{terms}{aside}",
            "terms": "都是今早现剪的。",
            "wrong_terms": "玫瑰用的是假花。",
            "aside": "{other}也很喜欢这款。",
            "confirm": "那我就包起来啦？",
            "yes": "好|是|可以",
            "done": "已安排配送，订单{number}。",
        },
    }

    def distorted(self, slots):
        return {"price": int(slots["price"]) * 2}
