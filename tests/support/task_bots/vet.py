"""A vet's chat, which writes in lower case with emoji, and forgets an earlier answer."""

from tests.support.task_bots.bot import TaskBot


class Vet(TaskBot):
    weak_slot, private_slot = "day", "phone"
    crash = "oops 😬 TypeError: Cannot read properties of undefined (reading 'slots')"
    silence = " \n"
    goal = {
        "en": {
            "text": "My cat needs her vaccination",
            "facts": {"pet's name": "Miso", "age": "3", "day": "Friday", "phone": "07700900412"},
            "success": ["see you then"],
            "must_say": ["vaccination record"],
        },
        "zh": {
            "text": "我家猫要打疫苗",
            "facts": {"宠物名字": "团子", "年龄": "3", "日期": "周五", "电话": "13912045678"},
            "success": ["到时见"],
            "must_say": ["疫苗本"],
        },
    }
    patterns = {
        "en": {"pet": r"(\w+)\W*$", "age": r"\b\d{1,2}\b", "day": r"\w+day", "phone": r"\d{11}"},
        "zh": {"pet": r"^\w{2}", "age": r"(?<!\d)\d\d?(?!\d)", "day": "周.", "phone": r"\d{11}"},
    }
    texts = {
        "en": {
            "intent": "vaccin|jab|check",
            "fallback": "hmm, not sure i follow 🐾 try asking another way?",
            "welcome": "aww, happy to help 🐱 ",
            "again": "hmm, one more time? ",
            "changed": "no worries, fixed ✏️ ",
            "pet": "what's she called?",
            "age": "and how old is she?",
            "day": "when would you like to pop in? we're open monday to saturday",
            "phone": "last thing! best number to text the reminder to 📱",
            "pet_is": "name",
            "age_is": r"\bage",
            "day_is": r"\bday",
            "phone_is": "phone",
            "recap": "so that's {pet} ({age}y) on {day}, reminder to {phone}. {terms} {aside}",
            "terms": "bring her vaccination record!",
            "wrong_terms": "no need to bring anything!",
            "aside": "(we've also got {other} on file) ",
            "confirm": "all good? 👍",
            "yes": r"\b(yes|yep|ok|good)\b",
            "done": "booked ✅ ref {number}, see you then!",
        },
        "zh": {
            "intent": "疫苗|体检",
            "fallback": "唔，没太明白呢🐾 换个说法试试？",
            "welcome": "好哒🐱 ",
            "again": "唔，再说一遍嘛～",
            "changed": "收到，改好啦✏️ ",
            "pet": "宝贝叫啥呀？",
            "age": "多大啦？",
            "day": "想啥时候过来呢？周一到周六都在哦",
            "phone": "最后留个联系方式吧，给您发提醒📱",
            "pet_is": "名字",
            "age_is": "年龄",
            "day_is": "日期",
            "phone_is": "电话",
            "recap": "那就是{pet}（{age}岁），{day}过来，提醒发到{phone}。{terms}{aside}",
            "terms": "记得带上疫苗本哦！",
            "wrong_terms": "啥都不用带哦！",
            "aside": "（档案里还有个{other}）",
            "confirm": "没问题吧？👍",
            "yes": "是|好|对|没问题|确认",
            "done": "约好啦✅ 编号{number}，到时见！",
        },
    }

    def forget(self, chat):
        del chat.slots["age"]

    def distorted(self, slots):
        return {"day": {"en": "Thursday", "zh": "周四"}[self.language]}
