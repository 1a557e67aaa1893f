# The rules of a property that has none of its own: every rate code counts, at OPERA's rate.
exclude_statuses: [CXL, NOSH]
pseudo_room_types: [PM, PI, PF]

channels: # the first match wins
  - {name: Ctrip, companies: [ctrip, trip.com, 携程, 攜程]}
  - {name: Meituan, companies: [meituan, 美团, 美團]}
  - {name: Fliggy, companies: [fliggy, alitrip, 飞猪, 飛豬]}
  - {name: Qunar, companies: [qunar, 去哪儿, 去哪兒]}
  - {name: Tongcheng, companies: [tongcheng, elong.com, 同程, 艺龙, 藝龍]}
  - {name: Booking.com, companies: [booking.com, 缤客, 繽客]}
  - {name: Expedia, companies: [expedia, 亿客行, 智遊網]}
  - {name: Agoda, companies: [agoda, 安可达, 雅高达]}
  - {name: Priceline, companies: [priceline]}
  - {name: Hotelbeds, companies: [hotelbeds]}
  - {name: Airbnb, companies: [airbnb, 爱彼迎, 愛彼迎]}
default_channel: Direct
