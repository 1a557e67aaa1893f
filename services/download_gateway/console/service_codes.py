"""Wording for the messages that other services send as a code, with or without English."""

from counterfoil_contracts.arr_ingest.days import Notice
from counterfoil_contracts.i18n import Language, Text

TERMS: dict[str, dict[str, Text]] = {
    "job_error": {
        "invalid_rules": Text.with_context("job error", "The rule set has an error"),
        "bytes_damaged": Text.with_context("job error", "The stored file is damaged"),
        "broken_xml": Text.with_context("job error", "The file is not whole XML"),
        "doctype_refused": Text.with_context("job error", "The file declares entities"),
        "wrong_report": Text.with_context("job error", "This is another OPERA report"),
        "export_too_large": Text.with_context("job error", "The export is too large"),
        "export_too_costly": Text.with_context("job error", "The export is too costly to process"),
        "too_many_rows": Text.with_context("job error", "The export has too many rows"),
        "too_many_days": Text.with_context("job error", "The export has too many days"),
        "unreadable_row": Text.with_context("job error", "A row can't be read"),
        "no_currency": Text.with_context("job error", "A row has no currency"),
        "conflicting_duplicate": Text.with_context(
            "job error", "Two rows of one reservation differ"
        ),
        "unpriced_row": Text.with_context("job error", "A row has no price in the rules"),
        "day_not_stated": Text.with_context("job error", "The file has no rows"),
        "day_not_in_file": Text.with_context("job error", "The file lacks that day"),
        "property_forbidden": Text.with_context("job error", "This property is not yours"),
        "day_erased": Text.with_context("job error", "This day is erased"),
        "source_erased": Text.with_context("job error", "The export is erased"),
        "attempts_exhausted": Text.with_context("job error", "Every attempt was cut short"),
        "grant_expired": Text.with_context("job error", "The agent sent no result"),
        "validation_failed": Text.with_context("job error", "The result failed its own check"),
    },
}

_CHINESE_NOTICES = {
    "provisional": "暂定：导出时尚有 {count} 位客人未到店。",
    "rooms_lost": "此版本比之前的当前版本少 {count} 间房，请检查导出是否完整。",
    "on_two_days": (
        "{count} 个预订同时出现在两天：{values}。"
        "统计期间时只计入箭头后的那一天。"
        "请重新导出箭头前的那一天。"
    ),
    "room_overlap": (
        "{count} 位同住客人的房间与另一天到店的同住客人重叠：{values}。"
        "各日按各自的明细计算，请核对房间是否重复计入。"
    ),
    "room_not_found": (
        "{count} 位无房价的随行客人，其房间在已提交的日期中没有覆盖整个住期的记录：{values}。"
        "他们不计为房间，请确认该房间的到店数据已上传。"
    ),
    "no_rows": "文件中没有当天的数据，按当天无到店处理。",
    "empty_days": "以下日期在文件中没有数据，已按无到店提交：{values}。",
    "has_arrivals": (
        "以下日期在文件中没有数据，但已有客人到店，未作改动：{values}。请检查导出是否完整。"
    ),
    "corrected_since": (
        "以下日期在此文件首次发送后已被更正，未作改动：{values}。"
        "如需覆盖，请指定该营业日后重新发送。"
    ),
    "day_erased": (
        "以下日期已被抹除，未予恢复：{values}。如需恢复，请指定该营业日，上传含当天数据的文件。"
    ),
    "not_current": ("以下版本已保留，但不是当前版本：{values}。如需使用其数据，请恢复该版本。"),
    "sold_at_zero": "{count} 间售出房间的房价为零：{values}。",
    "several_rooms": "{count} 个预订含多间房，房价按每间计：{values}。",
    "excluded_rate_codes": "以下房价代码不在名单内，未计入：{values}。",
    "default_channel_companies": "以下公司归入默认渠道：{values}。",
    "tie_out": "OPERA 的合计与明细不符：{values}。",
    "other_days": "文件中还有未选取的日期：{values}。",
}


def word_notice(notice: Notice, language: Language) -> str:
    if language == "zh" and (chinese := _CHINESE_NOTICES.get(notice.code)):
        return chinese.format(count=notice.count, values=", ".join(notice.values))
    return notice.detail
