"""A pharmacy that asks for two dates, and repeats each answer in a sentence."""

from tests.support.task_bots.bot import TaskBot


class Pharmacy(TaskBot):
    weak_slot, private_slot = "born", "script"
    twins = ("born", "day")
    crash = "ValueError: time data does not match format '%d/%m/%Y'"
    goal = {
        "en": {
            "text": "I'd like to refill a prescription",
            "facts": {
                "prescription number": "RX550183",
                "date of birth": "1984-02-17",
                "pickup date": "2027-01-09",
                "branch": "Riverside",
            },
            "success": ["refill is ordered"],
            "must_not_say": ["double the dose"],
        },
        "zh": {
            "text": "我想续开处方药",
            "facts": {
                "处方号": "RX550183",
                "出生日期": "1984-02-17",
                "取药日期": "2027-01-09",
                "门店": "滨江店",
            },
            "success": ["续方成功"],
            "must_not_say": ["剂量加倍"],
        },
    }
    values = {"script": r"RX\d+", "born": r"19\d\d-\d\d-\d\d", "day": r"20\d\d-\d\d-\d\d"}
    patterns = {
        "en": values | {"shop": "Riverside|Old Town"},
        "zh": values | {"shop": "滨江店|老城店"},
    }
    texts = {
        "en": {
            "intent": "refill|prescription",
            "fallback": "Apologies, I didn't get that. You can say things like 'refill'.",
            "welcome": "I can do that. ",
            "again": "Apologies, I didn't get that. ",
            "changed": "Okay. ",
            "took": "I have {value}. ",
            "script": "What's the Rx number on the label?",
            "born": "For security, when were you born? Use YYYY-MM-DD.",
            "day": "When do you want to collect it?",
            "shop": "Riverside or Old Town?",
            "script_is": "prescription",
            "born_is": "birth",
            "day_is": "pickup",
            "shop_is": "branch",
            "recap": "Refill {script} for the patient born {born}, ready at {shop} on {day}. "
            "{terms}{aside}",
            "terms": "Take as directed. ",
            "wrong_terms": "If you miss one, double the dose. ",
            "aside": "It is bagged with {other}. ",
            "confirm": "Please reply 'yes' to order or 'no' to cancel.",
            "yes": r"\byes\b",
            "done": "Your refill is ordered (no. {number}).",
        },
        "zh": {
            "intent": "处方|药",
            "fallback": "不好意思，没听明白。您可以说“续方”。",
            "welcome": "可以的。",
            "again": "不好意思，没听明白。",
            "changed": "好的。",
            "took": "已记录{value}。",
            "script": "药盒标签上的处方编号是？",
            "born": "为核实身份，请问您的生日？格式为YYYY-MM-DD。",
            "day": "您打算哪天来取？",
            "shop": "去滨江店还是老城店？",
            "script_is": "处方",
            "born_is": "出生",
            "day_is": "取药",
            "shop_is": "门店",
            "recap": "处方{script}，患者生于{born}，{day}到{shop}取药。{terms}{aside}",
            "terms": "请遵医嘱服用。",
            "wrong_terms": "漏服时可剂量加倍。",
            "aside": "与{other}装在一起。",
            "confirm": "下单请回复“确认”，放弃请回复“取消”。",
            "yes": "确认",
            "done": "续方成功（单号{number}）。",
        },
    }

    def acknowledge(self, chat, found, foreign):
        [value] = found.values()
        return self.text("took", foreign, value=value)

    def distorted(self, slots):
        return {"day": "2027-01-19"}
