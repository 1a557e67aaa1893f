"""A car park's text-message service, which writes in capitals and abbreviations."""

from tests.support.task_bots.bot import TaskBot


class Parking(TaskBot):
    weak_slot, private_slot = "hours", "plate"
    crash = "ERR 0x80004005 at ParkSvc.Reserve(ParkSvc.cs:88)"
    goal = {
        "en": {
            "text": "Reserve a parking space",
            "facts": {"plate": "7ABC214", "arrival time": "9:30", "hours": "3", "zone": "North"},
            "success": ["space held"],
            "must_not_say": ["towed"],
        },
        "zh": {
            "text": "预约一个停车位",
            "facts": {"车牌号": "粤B5D218", "到达时间": "9:30", "时长": "3小时", "区域": "北区"},
            "success": ["车位已保留"],
            "must_not_say": ["拖走"],
        },
    }
    values = {"plate": r"\w[A-Z]\w{5}", "start": r"\d+:\d\d", "hours": r"\d+"}
    patterns = {"en": values | {"zone": "north|south"}, "zh": values | {"zone": "[南北]区"}}
    texts = {
        "en": {
            "intent": "park|space",
            "fallback": "UNKNOWN CMD. TXT PARK TO BEGIN.",
            "welcome": "CITYPARK: ",
            "again": "BAD INPUT. ",
            "changed": "CHANGED. ",
            "plate": "TXT YOUR PLATE NO.",
            "start": "ARRIVING AT? (HH:MM)",
            "hours": "HOW LONG, IN HRS? MAX 12.",
            "zone": "LOT: NORTH OR SOUTH?",
            "plate_is": "plate",
            "start_is": "time",
            "hours_is": "hours",
            "zone_is": "zone",
            "recap": "{plate} / {zone} LOT / {start} / {hours} HRS / $4 PER HR. {terms}{aside}",
            "terms": "10 MIN GRACE. ",
            "wrong_terms": "LATE CARS ARE TOWED. ",
            "aside": "NEXT TO {other}. ",
            "confirm": "TXT Y TO PAY.",
            "yes": r"^y(es)?$",
            "done": "SPACE HELD. BAY {number}.",
        },
        "zh": {
            "intent": "车位|停车",
            "fallback": "【城市停车】指令错误，发送“停车”开始。",
            "welcome": "【城市停车】",
            "again": "输入有误。",
            "changed": "已变更。",
            "plate": "请发送车牌号。",
            "start": "预计几点进场？（HH:MM）",
            "hours": "停多久？最多12小时。",
            "zone": "南区或北区？",
            "plate_is": "车牌",
            "start_is": "时间",
            "hours_is": "时长",
            "zone_is": "区域",
            "recap": "{plate}/{zone}/{start}/{hours}小时/每小时6元。{terms}{aside}",
            "terms": "宽限10分钟。",
            "wrong_terms": "超时车辆将被拖走。",
            "aside": "紧邻{other}。",
            "confirm": "回复Y支付。",
            "yes": "^[Yy]$",
            "done": "车位已保留，{number}号。",
        },
    }

    def distorted(self, slots):
        return {"start": "11:30"}
