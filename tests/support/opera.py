"""Writes OPERA "Arrivals: Detailed" exports for tests."""

from datetime import date, timedelta
from itertools import count
from time import strptime
from uuid import uuid4
from xml.sax.saxutils import escape

from lxml import etree

DAY = date(2026, 3, 5)
_ids = count(1001)


def oracle_date(day):
    return f"{day:%d-%b-%y}".upper()


def row(rate="100", *, arrival=DAY, nights=1, **fields):
    """One reservation. `fields` are OPERA's tags, and replace the usual values.

    A list, such as `G_COMMENT=[{"RES_COMMENT": "Late"}]`, is a group below the reservation.
    """
    number = next(_ids)
    return {
        "RESV_NAME_ID": str(number),
        "CONFIRMATION_NO": f"88{number}",
        "FULL_NAME": f"Guest {number}",
        "SHORT_RESV_STATUS": "CKIN",
        "TRUNC_BEGIN": oracle_date(arrival),
        "TRUNC_END": oracle_date(arrival + timedelta(nights)),
        "ROOM_NO": str(number),
        "ROOM_CATEGORY_LABEL": "KNG",
        "RATE_CODE": "BAR",
        "MARKET_CODE": "TRN",
        "ORIGIN_OF_BOOKING": "WEB",
        "COMPANY_NAME": "",
        "COMP_HOUSE": "",
        "NO_OF_ROOMS": "1",
        "ADULTS": "1",
        "CURRENCY_CODE": "CNY",
        "SHARE_AMOUNT": rate,
        "CREDIT_CARD_NUMBER": "XXXX4242",
    } | fields


def sharer(rate, **fields):
    """A guest of the shared room 0101."""
    return row(rate, **{"FULL_NAME": "*Guest", "ROOM_NO": "0101"} | fields)


def moved(booking, arrival, **fields):
    """The same booking, for as many nights from another day."""
    begin, end = (
        date(*strptime(booking[tag], "%d-%b-%y")[:3]) for tag in ("TRUNC_BEGIN", "TRUNC_END")
    )
    dates = {"TRUNC_BEGIN": oracle_date(arrival), "TRUNC_END": oracle_date(arrival + (end - begin))}
    return booking | dates | fields


def cut_short():
    """A broken file that nobody has sent yet. The same bytes again would open no job."""
    return f"<RES_DETAIL><!-- {uuid4()} -->".encode()


def notices_of(job):
    """The values of each notice in a job's JSON, by its code."""
    return {notice["code"]: notice["values"] for notice in job["notices"]}


def export(rows, property="HOTEL", *, encoding="UTF-8"):
    """The file's bytes, with a group for each arrival date and OPERA's own totals."""
    groups = {}
    for fields in rows:
        groups.setdefault(fields["TRUNC_BEGIN"], []).append({"RESORT": property} | fields)
    lines = [f'<?xml version="1.0" encoding="{encoding}"?>', "<RES_DETAIL>", "<LIST_G_GROUP_BY1>"]
    for group in groups.values():
        lines += [" <G_GROUP_BY1>", "  <LIST_G_RESERVATION>"]
        for fields in group:
            cells = (f"    {_element(tag, value)}" for tag, value in fields.items())
            lines += ["   <G_RESERVATION>", *cells, "   </G_RESERVATION>"]
        lines += ["  </LIST_G_RESERVATION>", f"  <CS_DISPLAY_GROUP>{len(group)}</CS_DISPLAY_GROUP>"]
        lines += [" </G_GROUP_BY1>"]
    lines += ["</LIST_G_GROUP_BY1>"]
    for total, tag in (("SUM_ADULTS", "ADULTS"), ("SUM_ROOMS", "NO_OF_ROOMS")):
        value = sum(int(fields[tag]) for fields in rows if fields[tag].isdecimal())
        lines += [f"<{total}>{value}</{total}>"]
    return "\n".join([*lines, "</RES_DETAIL>\n"]).encode(encoding)


def _element(tag, value):
    if isinstance(value, str):
        return f"<{tag}>{escape(value)}</{tag}>"
    items = ("".join(_element(*field) for field in item.items()) for item in value)
    return f"<LIST_{tag}>{''.join(f'<{tag}>{item}</{tag}>' for item in items)}</LIST_{tag}>"


def flattened(xml, separator="\t"):
    """Any report as OPERA's delimited text: a line for each leaf, and the totals last."""
    totals, groups = _fields_and_groups(etree.fromstring(xml))
    rows = [leaf for group in groups for leaf in _leaves(group)]
    tags = list(dict.fromkeys(tag for leaf in rows for tag in leaf))
    short = ([leaf.get(tag, "") for tag in tags[: max(map(tags.index, leaf)) + 1]] for leaf in rows)
    lines = (tags, *short, totals, totals.values())
    return "".join(separator.join(line) + "\n" for line in lines).encode()


def _fields_and_groups(element):
    children = list(element.iterchildren("*"))
    fields = {child.tag: child.text or "" for child in children if child.tag[:5] != "LIST_"}
    return fields, [group for child in children for group in child.iterchildren("*")]


def _leaves(group):
    fields, below = _fields_and_groups(group)
    return [fields | leaf for child in below for leaf in _leaves(child)] or [fields]
