- name: wake_up
  description: Wake-up calls for a guest's room. 客房叫醒服务。
  url: http://127.0.0.1:9100
  examples:
    - I need a wake-up call
    - Wake room 210 at 7:00
    - Please ring me tomorrow morning
    - 明早六点叫醒 305 房
