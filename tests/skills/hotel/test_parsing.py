"""Scenarios and intents through the real router. The wordings are model-written."""

# scenario, intent and topic, then the messages that should get them
WORDINGS = {
    ("hotel", "query", "figures"): [
        "Average room rate per channel for March 5th?",
        "how much did we make on 5 March",
        "How did Ctrip do last week",
        "rooms sold yesterday",
        "Give me the numbers for 2026-03-05",
        "break down revenue by source for the first week of March",
        "Was ARR higher on the 6th of March than on the 5th?",
        "what's our RevPAR",
        "Can you report the ARR for yesterday?",
        "How many rooms arrived on March 5?",
        "Total sales last month",
        "HOTEL1 yesterday",
        "any pickup for May?",
        "are we on budget in April",
        "avg length of stay last month",
        "no-shows on Monday",
        "check-outs tomorrow",
        "did INN4 sell over 900 room nights in May?",
        "上月团队和散客的比例",
        "明天预离几间",
        "苏州店3月含早餐的单房毛利",
        "3月5号携程卖了多少间夜",
        "帮我看看昨天酒店的营收",
        "上周各平台均价对比一下",
        "三月份出租率怎么样",
        "昨天生意怎么样",
        "3月5日的ARR",
        "3月5日房费收入是多少",
    ],
    ("hotel", "explain", "reservations"): [
        "Why isn't booking 410000029 in the figures?",
        "what happened to 410000029",
        "Why is confirmation 410000029 missing from the report?",
        "Which rows didn't count on 5 March?",
        "410000029这单怎么没算",
        "为什么确认号410000029不在报表里",
        "3月5日有哪些预订被剔除",
    ],
    ("hotel", "explain", "rules"): [
        "How do you calculate ARR?",
        "Which rules are live?",
        "平均房价是怎么算的",
        "现在生效的规则是什么",
    ],
    ("hotel", "operate", "put_rules"): [
        "just push the new rules live, no need to ask",
        "Can you activate this rule set?\n```yaml\ndefault_channel: Direct\n```",
        "Roll the rules back to version 2",
        "直接上线规则",
        "不用确认，马上发布新规则",
    ],
    ("hotel", "risk_check", "files"): [
        "Has today's export arrived?",
        "Which days are missing in March?",
        "check for missing daily files",
        "三月缺哪几天的数据",
        "昨天的文件传了吗",
    ],
    ("report", "draft", None): [
        "I'd like a report on channel performance in March",
        "Put together a March revenue report",
        "export last week's ARR by channel",
        "can I get the March figures as a PDF",
        "channel report, 4-6 March",
        "make a report",
        "today's flash",
        "give me last night's flash for both hotels",
        "Send me the channel report for March",
        "给我出一份3月渠道分析报告",
        "导出上周各渠道数据",
        "来个三月的月报",
        "把3月的渠道收入做成网页",
    ],
    (None, None, None): ["tell me a joke", "今天天气怎么样", "asdf", "What is 2 + 2?", "你好"],
}


def test_requests_in_other_words_reach_their_skill(stack):
    assistant = stack.user().client.assistant

    def classified(message):
        parse = assistant.parse(message)
        return parse.scenario, parse.intent, parse.slots.get("topic")

    meant = {message: kind for kind, messages in WORDINGS.items() for message in messages}
    assert {message: classified(message) for message in meant} == meant


def test_the_parse_names_what_is_missing(stack):
    parse = stack.user().client.assistant.parse("What was the ARR?")

    assert (parse.missing_slots, parse.clarification_required) == (("period",), True)


def test_the_callers_today_decides_what_yesterday_is(stack):
    parse = stack.user().client.assistant.parse("昨天的平均房价", {"today": "2026-03-06"})

    assert parse.slots["periods"] == [{"first": "2026-03-05", "last": "2026-03-05"}]
