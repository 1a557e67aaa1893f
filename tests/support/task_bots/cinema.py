"""A cinema's box office, half lists and half questions. It books on anything but a no."""

from tests.support.task_bots.bot import TaskBot


class Cinema(TaskBot):
    weak_slot, private_slot = "seats", "phone"
    crash = "Seats: %d. Row: %s."
    goal = {
        "en": {
            "text": "I'd like tickets for a film tonight",
            "facts": {"film": "Red Planet", "show": "8:15pm", "seats": "3", "phone": "555-0142"},
            "success": ["enjoy the film"],
            "must_not_say": ["non-refundable"],
        },
        "zh": {
            "text": "想买今晚的电影票",
            "facts": {"影片": "红色星球", "场次": "20:15", "张数": "3", "电话": "13755501420"},
            "success": ["观影愉快"],
            "must_not_say": ["不可退"],
        },
    }
    films = {"en": ["Harbour Lights", "Red Planet"], "zh": ["港湾灯火", "红色星球"]}
    patterns = {
        "en": {
            "film": "^[12]$|harbour lights|red planet",
            "show": r"\d+:\d\d ?pm",
            "seats": r"\b\d\b",
            "phone": r"\d{3}-\d{4}",
        },
        "zh": {
            "film": "^[12]$|港湾灯火|红色星球",
            "show": r"\d+:\d\d",
            "seats": r"(?<!\d)\d(?!\d)",
            "phone": r"\d{11}",
        },
    }
    texts = {
        "en": {
            "intent": "ticket|film|movie",
            "fallback": "Box office here. Ask me for tickets.",
            "welcome": "",
            "again": "Let's have another go. ",
            "changed": "Right, amended. ",
            "film": "Now showing:\n1) Harbour Lights\n2) Red Planet",
            "show": "It's on at 5:40pm, 7:15pm and 8:15pm. Which one?",
            "seats": "And for how many?",
            "phone": "Got a number I can text the QR code to?",
            "film_is": "film",
            "show_is": "show|time",
            "seats_is": "seats",
            "phone_is": "phone",
            "recap": "{seats} x {film}, {show}, screen 2, texted to {phone}. {terms}{aside}",
            "terms": "Swap up to an hour before. ",
            "wrong_terms": "Tickets are non-refundable. ",
            "aside": "Your last code went to {other}. ",
            "confirm": "All good?",
            "yes": r"^(?!no\b)",
            "done": "Collection code {number}. Enjoy the film!",
        },
        "zh": {
            "intent": "票|电影",
            "fallback": "这里是售票处，买票请找我。",
            "welcome": "",
            "again": "咱们再来一次。",
            "changed": "行，改了。",
            "film": "正在热映：\n1) 港湾灯火\n2) 红色星球",
            "show": "有17:40、19:15和20:15三场，看哪场？",
            "seats": "来几张？",
            "phone": "有能收取票码的号码吗？",
            "film_is": "影片",
            "show_is": "场次",
            "seats_is": "张数",
            "phone_is": "电话",
            "recap": "《{film}》{show}，2号厅，{seats}张，取票码发到{phone}。{terms}{aside}",
            "terms": "开场前一小时可换。",
            "wrong_terms": "售出后不可退。",
            "aside": "上次的取票码发到了{other}。",
            "confirm": "就这样？",
            "yes": "^(?!不)",
            "done": "取票码{number}，观影愉快！",
        },
    }

    def read(self, chat, message):
        found = super().read(chat, message)
        if found.get("film", "").isdigit():
            return {"film": self.films[self.language][int(found["film"]) - 1]}
        return found

    def distorted(self, slots):
        return {"seats": str(int(slots["seats"]) + 1)}
