# The rules of the sample hotel. docs/hotel-rules.md explains each key.
exclude_statuses: [CXL, NOSH]
pseudo_room_types: [PM]
rate_codes: [RACK, "FLEX*", "NET*", "LNR*", TOUR, SITE]

channels:
  - {name: Ctrip, companies: [ctrip, 携程]}
  - {name: Meituan, companies: [meituan, 美团]}
  - {name: Booking.com, companies: [booking.com]}
  - {name: Tour groups, rate_codes: [TOUR], require_price: true}
  - {name: Corporate, rate_codes: ["LNR*"]}
default_channel: Direct

prices:
  - {channel: Tour groups, room_type: SU, amount: "760"}
  - {channel: Tour groups, amount: "455"}
  - {channel: Booking.com, commission: "0.15"}
  - {channel: Meituan, commission: "0.10"}

zero:
  - {rate_code: SITE, reason: site inspection}
