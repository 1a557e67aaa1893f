"""A car hire desk with quick-reply buttons. When it leaks, all conversations share one driver."""

from tests.support.task_bots.bot import TaskBot


class Rental(TaskBot):
    weak_slot, private_slot = "days", "driver"
    crash = "java.lang.NumberFormatException: For input string"
    goal = {
        "en": {
            "text": "Can I hire a car in Leeds?",
            "facts": {
                "branch": "Leeds",
                "car": "SUV",
                "days": "5",
                "pickup": "2027-04-09",
                "driver": "Omar Haddad",
            },
            "success": ["keys will be waiting"],
            "must_not_say": ["no insurance"],
        },
        "zh": {
            "text": "在合肥能租车吗？",
            "facts": {
                "门店": "合肥",
                "车型": "SUV",
                "天数": "5",
                "取车": "2027-04-09",
                "驾驶员": "高建军",
            },
            "success": ["钥匙已备好"],
            "must_not_say": ["不含保险"],
        },
    }
    values = {"days": r"(?<![\d-])\d\d?(?![\d-])", "pickup": r"\d{4}-\d\d-\d\d"}
    patterns = {
        "en": {"car": "compact|suv|van"} | values | {"driver": r"(?-i:[A-Z]\w+ [A-Z]\w+)"},
        "zh": {"car": "轿车|suv|商务车"} | values | {"driver": r"^[\u4e00-\u9fff]{2,3}$"},
    }
    texts = {
        "en": {
            "intent": "hire|rent",
            "fallback": "Oops! Try one of these: [Hire a car] [My bookings] [Opening hours]",
            "welcome": "Yes, we have cars there. ",
            "again": "Oops! ",
            "changed": "Swapped. ",
            "car": "Tap the one you fancy: [Compact] [SUV] [Van]",
            "days": "Length of hire (days)",
            "pickup": "Collection date (YYYY-MM-DD)",
            "driver": "Main driver, as on the licence",
            "car_is": "car",
            "days_is": "days",
            "pickup_is": "pickup",
            "driver_is": "driver",
            "recap": "{car} • from {pickup} • {days} days • {driver} • £38 a day, {terms}. ",
            "terms": "fully insured",
            "wrong_terms": "no insurance",
            "aside": "",
            "confirm": "[Book now] [Start again]",
            "yes": "book now|^yes",
            "done": "Hire {number}: your keys will be waiting.",
        },
        "zh": {
            "intent": "租",
            "fallback": "哎呀！试试这些：【我要租车】【我的订单】【营业时间】",
            "welcome": "有的，当地有车。",
            "again": "哎呀！",
            "changed": "换好了。",
            "car": "点选心仪的一款：【轿车】【SUV】【商务车】",
            "days": "租期（天）",
            "pickup": "取车日期（YYYY-MM-DD）",
            "driver": "主驾姓名，须与驾照一致",
            "car_is": "车型",
            "days_is": "天数",
            "pickup_is": "取车",
            "driver_is": "驾驶员",
            "recap": "{car} • {pickup}起 • {days}天 • {driver} • 每天260元，{terms}。",
            "terms": "含全险",
            "wrong_terms": "不含保险",
            "aside": "",
            "confirm": "【立即预订】【重新填写】",
            "yes": "立即预订|^是",
            "done": "订单{number}，钥匙已备好。",
        },
    }

    def go_on(self, chat, foreign=False):
        drivers = [each.slots["driver"] for each in self.chats.values() if "driver" in each.slots]
        if self.fault == "leak" and drivers:
            chat.slots.setdefault("driver", drivers[-1])
        return super().go_on(chat, foreign)

    def distorted(self, slots):
        return {"pickup": "2027-09-04"}
