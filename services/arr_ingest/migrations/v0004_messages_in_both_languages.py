"""Give stored notices and job errors a Chinese wording, and let an attempt's error be a Text."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0004"
down_revision = "0003"

_NOTICES = {
    "provisional": "暂定：导出时尚有 {count} 位客人未到店。",
    "sold_at_zero": "{count} 间售出房间的房价为零：{values}。",
    "several_rooms": "{count} 个预订含多间房，房价按每间计：{values}。",
    "excluded_rate_codes": "以下房价代码不在名单内，未计入：{values}。",
    "default_channel_companies": "以下公司归入默认渠道：{values}。",
    "no_rows": "文件中没有当天的数据，按当天无到店处理。",
    "tie_out": "OPERA 的合计与明细不符：{values}。",
    "rooms_lost": "此版本比之前的当前版本少 {count} 间房，请检查导出是否完整。",
    "empty_days": "以下日期在文件中没有数据，已按无到店提交：{values}。",
    "has_arrivals": (
        "以下日期在文件中没有数据，但已有客人到店，未作改动：{values}。请检查导出是否完整。"
    ),
    "corrected_since": (
        "以下日期在此文件首次发送后已被更正，未作改动：{values}。"
        "如需覆盖，请指定该营业日后重新发送。"
    ),
    "other_days": "文件中还有未选取的日期：{values}。",
    "day_erased": (
        "以下日期已被抹除，未予恢复：{values}。如需恢复，请指定该营业日，上传含当天数据的文件。"
    ),
}
_ERRORS = {
    "broken_xml": "文件不是完整的 XML",
    "doctype_refused": "文件含有实体声明",
    "wrong_report": "这不是所需的 OPERA 报表",
    "export_too_large": "导出文件过大",
    "export_too_costly": "导出文件过于复杂",
    "too_many_rows": "导出文件行数过多",
    "too_many_days": "导出文件天数过多",
    "unreadable_row": "有无法读取的行",
    "no_currency": "有缺少币种的行",
    "conflicting_duplicate": "同一预订的两行内容不一致",
    "unpriced_row": "有规则中未定价的行",
    "day_not_stated": "文件中没有数据行",
    "day_not_in_file": "文件中没有该日数据",
    "property_forbidden": "没有该酒店的权限",
    "day_erased": "该日数据已抹除",
    "source_erased": "导出文件已抹除",
    "attempts_exhausted": "多次处理均被中断",
    "grant_expired": "智能体未提交结果",
    "validation_failed": "结果未通过校验",
}


def upgrade() -> None:
    op.alter_column("attempts", "error", type_=postgresql.JSON(), postgresql_using="to_json(error)")
    _rewrite("jobs", "error", _error)
    _rewrite("jobs", "notices", _notices)
    _rewrite("versions", "flags", _notices)
    _rewrite("versions", "summary", lambda day: day | {"warnings": _notices(day["warnings"])})


def _rewrite(table_name: str, column_name: str, convert: Callable[[Any], Any]) -> None:
    table = sa.table(table_name, sa.column("id"), sa.column(column_name, postgresql.JSON()))
    column, connection = table.c[column_name], op.get_bind()
    for id, value in connection.execute(table.select().where(column.is_not(None))).all():
        if (converted := convert(value)) != value:
            connection.execute(table.update().where(table.c.id == id).values({column: converted}))


def _error(error: dict[str, Any]) -> dict[str, Any]:
    """The row numbers and fields exist only in the English, so it follows a Chinese headline."""
    headline = _ERRORS.get(error["code"])
    return _with_chinese(error, f"{headline}：{error['detail']}") if headline else error


def _notices(notices: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [_notice(notice) if notice["code"] in _NOTICES else notice for notice in notices]


def _notice(notice: dict[str, Any]) -> dict[str, Any]:
    wording = _NOTICES[notice["code"]]
    return _with_chinese(
        notice, wording.format(count=notice["count"], values=", ".join(notice["values"]))
    )


def _with_chinese(message: dict[str, Any], chinese: str) -> dict[str, Any]:
    """The catalogue translates the message `{en}` as `{zh}`, so the English stays as it is."""
    params = {"en": message["detail"], "zh": chinese}
    return message | {"detail": {"$msgid": "{en}", "params": params}}
