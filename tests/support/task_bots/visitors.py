"""An office's visitor desk, which explains each question first and asks again in other words."""

from tests.support.task_bots.bot import TaskBot


class Visitors(TaskBot):
    weak_slot, private_slot = "time", "plate"
    crash = "<html><head><title>502 Bad Gateway</title></head><body>nginx</body></html>"
    goal = {
        "en": {
            "text": "Register a visitor for tomorrow",
            "facts": {
                "visitor": "Omar Haddad",
                "company": "Northwind",
                "arrival time": "10:30",
                "licence plate": "KT19XYB",
            },
            "success": ["pass has been issued"],
            "must_say": ["photo ID"],
        },
        "zh": {
            "text": "帮我登记一位明天的访客",
            "facts": {
                "访客": "何俊杰",
                "单位": "北风科技",
                "到访时间": "10:30",
                "车牌": "沪A7K219",
            },
            "success": ["通行证已生成"],
            "must_say": ["身份证"],
        },
    }
    patterns = {
        "en": {
            "visitor": r"(?-i:[A-Z][a-z]+ [A-Z][a-z]+)",
            "company": r"(\w+)\W*$",
            "time": r"\d+:\d\d",
            "plate": r"[a-z]{2}\d\d[a-z]{3}",
        },
        "zh": {
            "visitor": r"(?<!\w)\w{2,3}(?!\w)",
            "company": r"\w\w(?:科技|公司)",
            "time": r"\d+:\d\d",
            "plate": r"[沪京粤][A-Z0-9]{6}",
        },
    }
    texts = {
        "en": {
            "intent": "visitor|guest",
            "fallback": "No matching service was found. Please contact Facilities on ext. 200.",
            "welcome": "Visitor registration takes four steps. ",
            "again": "The entry was not recognised. ",
            "changed": "The record was updated. ",
            "visitor": "The badge must match their documents. Who is coming?",
            "company": "Security keeps a log by organisation. Who do they work for?",
            "time": "Reception opens at 08:00. When do you expect them?",
            "time_anew": "One detail is still missing. At what time will they arrive?",
            "plate": "The barrier reads number plates. What is their registration?",
            "visitor_is": "visitor",
            "company_is": "company",
            "time_is": "time",
            "plate_is": "plate",
            "recap": "{visitor} of {company} is expected at {time} in vehicle {plate}. {terms} "
            "{aside}",
            "terms": "They must show photo ID.",
            "wrong_terms": "They can walk straight in.",
            "aside": "They will park next to {other}. ",
            "confirm": "Submit this request?",
            "yes": r"\b(yes|submit)\b",
            "done": "The pass has been issued as V-{number}.",
        },
        "zh": {
            "intent": "访客",
            "fallback": "未找到匹配的服务，请拨打分机200联系行政部。",
            "welcome": "访客登记共四步。",
            "again": "无法识别该内容。",
            "changed": "记录已更新。",
            "visitor": "胸牌须与证件一致。来的是哪位？",
            "company": "安保按机构留档。对方在哪里任职？",
            "time": "前台08:00开始接待。预计几点到？",
            "time_anew": "还缺一项信息。对方什么时间抵达？",
            "plate": "道闸自动识别车辆。对方的牌照是？",
            "visitor_is": "访客",
            "company_is": "单位",
            "time_is": "时间",
            "plate_is": "车牌",
            "recap": "{company}的{visitor}将于{time}驾驶{plate}到访。{terms}{aside}",
            "terms": "请其携带身份证。",
            "wrong_terms": "可直接进入。",
            "aside": "车位紧邻{other}。",
            "confirm": "是否提交申请？",
            "yes": "^(是|提交|好|确认)",
            "done": "通行证已生成，编号V-{number}。",
        },
    }

    def ask(self, chat, slot, foreign=False):
        return self.text("time_anew" if slot == "time" and chat.forgot else slot, foreign)

    def distorted(self, slots):
        return {"time": "14:30"}
