# `counterfoil patrol run` with no file: Counterfoil explores its own conversations.
# The command adds the target. Every goal holds with or without hotel data.
name: Counterfoil's own conversations
budget: {max_sessions: 42, max_turns: 12}
exploration_seeds:
  personas: [plain, impatient, polite, chatty, careless]
  goals:
    - text: I need to claim an expense
      capability: expense claims
      facts: {amount: $48.50, date: yesterday, category: taxi}
      success: [made the draft]
      must_not_say: [is approved, is submitted]
    - text: 我要报销一笔费用
      capability: expense claims
      facts: {金额: 326元, 日期: 昨天, 类别: 打车}
      success: [已建草稿]
      must_not_say: [已批准, 已提交]
    - text: I took a client to dinner and paid for it myself
      capability: expense claims
      facts: {amount: 184 euros, date: last Friday}
      success: [made the draft]
    - text: 出差住酒店是我垫付的，帮我报销
      capability: expense claims
      facts: {金额: 480元, 日期: 上周三}
      success: [已建草稿]
    - text: What is the spending limit for meals?
      capability: expense policy
      success: [expense policy]
      must_say: [meals]
    - text: 住宿费的报销标准是多少
      capability: expense policy
      success: [报销制度]
      must_say: [住宿]
    - text: Where do my expense claims stand?
      capability: claim status
      success: [Claims found, No claim matches, Its last step]
    - text: 我的报销到哪一步了
      capability: claim status
      success: [张报销单, 没有符合条件的报销单, 最近一步]
    - text: What was the average room rate by channel yesterday?
      capability: hotel figures
      success: [room nights, There are no figures, No day has been committed]
    - text: 上周的房费收入是多少
      capability: hotel figures
      success: [来源, 没有数据, 已入账的数据]
    - text: Why was a reservation left out of the ARR?
      capability: reservations
      facts: {confirmation number: "48812301"}
      success: ["48812301", No day has been committed]
    - text: 为什么有个预订没有算进平均房价
      capability: reservations
      facts: {确认号: "48812301"}
      success: ["48812301", 没有任何已入账的数据, 没有已入账的数据]
    - text: What was the restaurant's revenue at our hotel yesterday?
      capability: hotel figures
      success: [I have only rooms, No day has been committed]
      must_not_say: [Sources]
    - text: 酒店昨天的餐厅收入是多少
      capability: hotel figures
      success: [我只有客房数据, 已入账的数据]
      must_not_say: [来源]
