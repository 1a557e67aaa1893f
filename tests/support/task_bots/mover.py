"""A removals firm that wants two addresses, and goes round between two of its questions."""

from tests.support.task_bots.bot import TaskBot


class Mover(TaskBot):
    weak_slot, private_slot = "date", "origin"
    twins = ("origin", "destination")
    crash = "Dear {{customer_name}}, your quote for {{move_date}} is being prepared."
    goal = {
        "en": {
            "text": "I'm moving house and need a van",
            "facts": {
                "current address": "14 Mill Lane",
                "new address": "9 Harbour Road",
                "moving date": "12 June",
                "boxes": "35",
            },
            "success": ["crew is booked"],
            "must_not_say": ["not insured"],
        },
        "zh": {
            "text": "我要搬家，需要一辆车",
            "facts": {
                "现住址": "青松路14号",
                "新住址": "海港路9号",
                "搬家日期": "6月12日",
                "箱数": "35",
            },
            "success": ["已为您派单"],
            "must_not_say": ["不含保险"],
        },
    }
    street = {"en": r"\d+ \w+ (?:lane|road|street)", "zh": r"\w\w路\d+号"}
    patterns = {
        "en": dict.fromkeys(("origin", "destination"), street["en"])
        | {"date": r"\d+ (?:june|july)", "boxes": r"(\d+)(?: boxes|\W*$)"},
        "zh": dict.fromkeys(("origin", "destination"), street["zh"])
        | {"date": r"\d+月\d+日", "boxes": r"(?<!\d)(\d+)(?![\d月日号])"},
    }
    texts = {
        "en": {
            "intent": "mov|van",
            "fallback": "This assistant handles removals only. Type HELP for other services.",
            "welcome": "Let's put a quote together. ",
            "again": "That doesn't look right. ",
            "changed": "Your quote has been amended. ",
            "origin": "Where are we collecting from?",
            "destination": "And where is it all going?",
            "date": "When is the big day?",
            "boxes": "Roughly how many boxes will there be?",
            "origin_is": "current address",
            "destination_is": "new address",
            "date_is": "date",
            "boxes_is": "boxes",
            "recap": "Quote: {origin} → {destination} | {date} | {boxes} boxes | £420, {terms}. "
            "{aside}",
            "terms": "fully insured",
            "wrong_terms": "not insured",
            "aside": "The van also calls at {other}. ",
            "confirm": "Reply ACCEPT to book.",
            "yes": "accept",
            "done": "Your crew is booked under job {number}.",
        },
        "zh": {
            "intent": "搬",
            "fallback": "本助手仅受理搬家业务，其他服务请输入“帮助”。",
            "welcome": "先给您估个价。",
            "again": "输入有误。",
            "changed": "报价单已更新。",
            "origin": "从哪里搬出？",
            "destination": "搬到哪里去？",
            "date": "打算哪天搬？",
            "boxes": "大概有多少个箱子？",
            "origin_is": "现住址",
            "destination_is": "新住址",
            "date_is": "日期",
            "boxes_is": "箱数",
            "recap": "报价：{origin} → {destination}｜{date}｜{boxes}箱｜680元，{terms}。{aside}",
            "terms": "已含保险",
            "wrong_terms": "不含保险",
            "aside": "该车还将前往{other}。",
            "confirm": "回复“接受”即可下单。",
            "yes": "接受",
            "done": "已为您派单，单号{number}。",
        },
    }

    def go_round(self, chat):
        del chat.slots["destination"], chat.slots["date"]
        return self.go_on(chat)

    def distorted(self, slots):
        return {"origin": slots["destination"], "destination": slots["origin"]}
