# Two example lines of business: DC, a travel concierge, and ATA, a corporate travel desk.
# Give an agent a `url` to have messages handed to it over A2A.
skills_config:
  lob_skills:
    DC: ./skills/DC/supervisor_sop.md
    ATA: ./skills/ATA/supervisor_sop.md
  cache_enabled: true
  cache_ttl: 300
  validate_format: true

remote_agents:
  DC:
    limo_agent:
      description: 机场和车站的接送用车：预约专车、接机、送机、接站、修改或取消用车
      examples:
        - 明早六点送我去机场
        - 帮我叫辆车
        - 周五晚上需要一辆七座商务车接机
        - 司机到哪里了
        - 从酒店到高铁站的专车多少钱
        - 把明天的用车取消
        - I need a car to the airport at six tomorrow
        - Can a driver pick me up at the station?
        - Where is my driver?
    flight_agent:
      description: 机票与航班：查询航班、订票、改签、退票、值机选座、航班动态
      examples:
        - 帮我订张机票
        - 下周三北京飞上海有哪些航班
        - 我的航班延误了吗
        - CA1234 几点起飞
        - 把机票改签到晚上
        - 值机时选个靠窗的座位
        - Book me a flight to Shenzhen on Monday
        - Is my flight on time?
        - How much baggage can I check in?
    rail_agent:
      description: 火车票：查询车次和余票、订高铁票、改签、退票、列车时刻
      examples:
        - 帮我买张火车票
        - 明天去杭州的高铁还有票吗
        - 订一张到南京的二等座
        - G102 几点到站
        - 火车票能改签吗
        - 今晚有没有去西安的卧铺
        - Get me a train ticket to Suzhou
        - When does the last train leave?
    hotel_agent:
      description: 酒店：查询和预订房间、续住、取消、早餐、入住与退房时间
      examples:
        - 帮我订个酒店
        - 外滩附近有什么五星级酒店
        - 订一间大床房，住两晚
        - 酒店有早餐吗
        - 我想再续住一晚
        - 可以延迟退房吗
        - Find me a hotel near the convention centre
        - Does the room come with breakfast?
        - Cancel my hotel booking

  ATA:
    trip_planner_agent:
      description: "Plans whole trips: itineraries, routes through several cities, what to see. 行程规划、景点推荐"
      examples:
        - Plan a three-day trip to Chengdu
        - What should I see in Kyoto on a free afternoon?
        - Put together an itinerary for my visit to Berlin and Paris
        - What is the best order to visit these cities?
        - 帮我规划一下去云南的五天行程
        - 西安有什么值得去的景点
    air_ticket_agent:
      description: "Flights: search, booking, changes, refunds, seats. 机票预订、改签、退票"
      examples:
        - Book a flight to Singapore next Tuesday
        - Find the cheapest fare from London to Dubai
        - Move my flight to the evening
        - Is flight BA168 delayed?
        - 订一张去广州的机票
        - 机票退票要多少手续费
    lodging_agent:
      description: "Hotels: search, booking, changes, cancellation. 酒店预订、续住、取消"
      examples:
        - Book a hotel in Tokyo for two nights
        - I need a quiet room close to the office
        - Extend my stay by one night
        - Does the hotel have a gym?
        - 在深圳订一家酒店
        - 把酒店订单取消
    airport_car_agent:
      description: "Airport cars: pick-ups, drop-offs, drivers. 机场接送、专车"
      examples:
        - I need a car to the airport
        - Arrange a pick-up when I land
        - How much is a transfer from Heathrow to the city?
        - My driver has not shown up
        - 安排一辆车去机场接我
        - 送机的车几点到
