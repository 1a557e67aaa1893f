"""An IT desk that counts its steps, and goes round by way of its greeting."""

from tests.support.task_bots.bot import TaskBot


class Helpdesk(TaskBot):
    weak_slot, private_slot = "urgency", "asset"
    twins = ("urgency", "floor")
    crash = "Ticket routed to ${queue.name}. ETA: None"
    goal = {
        "en": {
            "text": "My laptop is broken and I need a ticket opened",
            "facts": {
                "asset tag": "LT-40921",
                "problem": "screen flickers",
                "priority": "high",
                "floor": "6",
            },
            "success": ["ticket created"],
            "must_not_say": ["at your own expense"],
        },
        "zh": {
            "text": "电脑坏了，我要报修",
            "facts": {"资产编号": "LT-40921", "故障": "屏幕闪烁", "优先级": "紧急", "楼层": "6"},
            "success": ["工单已创建"],
            "must_not_say": ["费用自理"],
        },
    }
    patterns = {
        "en": {"asset": r"LT-\d+", "what": ".+", "urgency": "low|normal|high", "floor": r"\d+"},
        "zh": {"asset": r"LT-\d+", "what": ".+", "urgency": "一般|紧急", "floor": r"\d+"},
    }
    texts = {
        "en": {
            "intent": "laptop|ticket",
            "fallback": "I'm afraid I can't work out what you mean.",
            "welcome": "Sorry to hear that. ",
            "again": "That won't do. ",
            "changed": "Got it, I've updated that. ",
            "asset": "Step 1 of 4: what is the tag on the underside of the machine?",
            "what": "Step 2 of 4: describe the symptoms.",
            "urgency": "Step 3 of 4: how urgent is it (low, normal or high)?",
            "floor": "Step 4 of 4: which floor are you on?",
            "round": "Welcome to the IT desk. Tell me what you need help with.",
            "asset_is": "asset",
            "what_is": "problem",
            "urgency_is": "priority",
            "floor_is": "floor",
            "recap": "Summary - device: {asset}; issue: {what}; priority: {urgency}; "
            "floor: {floor}. {terms}{aside}",
            "terms": "The repair is covered. ",
            "wrong_terms": "Repairs are at your own expense. ",
            "aside": "Similar to the case of {other}. ",
            "confirm": "Submit this ticket?",
            "yes": r"\b(yes|submit)",
            "done": "Ticket created: INC{number}.",
        },
        "zh": {
            "intent": "电脑|报修",
            "fallback": "对不起，我不太明白您的意思。",
            "welcome": "很抱歉给您带来不便。",
            "again": "这样填不了。",
            "changed": "好的，已更新。",
            "asset": "第1步（共4步）：机器底部标签上写的是什么？",
            "what": "第2步（共4步）：请描述一下现象。",
            "urgency": "第3步（共4步）：着急程度如何（一般/紧急）？",
            "floor": "第4步（共4步）：您在几楼？",
            "round": "欢迎来到IT服务台，请说明您的需求。",
            "asset_is": "资产",
            "what_is": "故障",
            "urgency_is": "优先级",
            "floor_is": "楼层",
            "recap": "汇总：设备{asset}；现象：{what}；级别：{urgency}；{floor}楼。{terms}{aside}",
            "terms": "维修免费。",
            "wrong_terms": "维修费用自理。",
            "aside": "与{other}的情况类似。",
            "confirm": "提交工单吗？",
            "yes": "是|提交|好",
            "done": "工单已创建：INC{number}。",
        },
    }

    def go_round(self, chat):
        chat.slots.clear()
        chat.started = False
        return self.text("round")

    def distorted(self, slots):
        return {"floor": int(slots["floor"]) + 3}
