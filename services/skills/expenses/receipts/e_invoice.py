"""The parts of a Chinese invoice that are meant for machines: its XML and its QR code."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from lxml import etree

from skills.expenses.receipts.extraction import LABELS, Extraction

_MONEY = r"-?\d{1,12}(?:\.\d\d?)?"
_QR = re.compile(
    rf"01,(?P<type>\d\d),(?P<code>\d*),(?P<no>\d+),(?P<amount>{_MONEY})?,(?P<date>[\d-]+)"
)


def parse_xml(content: bytes) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    return etree.fromstring(content.lstrip(), parser)


def from_xml(roots: Iterable[etree._Element]) -> Extraction:
    texts: dict[str, str] = {}
    for root in roots:
        for element in root.iter(etree.Element):
            name = etree.QName(element).localname
            if text := (element.text or "").strip():
                texts.setdefault(element.get("Name", "") if name == "CustomData" else name, text)
    found = Extraction("xml")
    for field, names in LABELS["xml"].items():
        for name in filter(texts.__contains__, names):
            found.add(field, _typed(field, texts[name]), f"{name}: {texts[name]}")
    values = found.values
    if "invoice_no" not in values:
        return Extraction("xml")
    values["invoice_no"] = values.pop("code", "") + values["invoice_no"]
    if "before_tax" in values and "tax" in values:
        parts = f"{found.sources['before_tax'].text} + {found.sources['tax'].text}"
        found.add("total", values["before_tax"] + values["tax"], parts)
    found.add("currency", "CNY", found.sources["invoice_no"].text)
    return found


def from_qr(codes: Iterable[str]) -> Extraction:
    found = Extraction("qr")
    for match in filter(None, map(_QR.match, codes)):
        # Only the fully digital invoice, whose number has 20 digits, gives its amount with tax.
        amount = "total" if len(match["no"]) == 20 else "before_tax"
        found.add(amount, _typed(amount, match["amount"] or ""), match[0])
        found.add("invoice_no", match["code"] + match["no"], match[0])
        found.add("date", _typed("date", match["date"]), match[0])
        found.add("currency", "CNY", match[0])
    return found


def _typed(field: str, text: str) -> object:
    if field in ("total", "tax", "before_tax"):
        number = re.sub("[¥￥, ]", "", text)
        return Decimal(number) if re.fullmatch(_MONEY, number) else None
    if field != "date":
        return text
    parts = re.match(r"(\d{4})(\d\d)(\d\d)", text) or re.match(r"(\d{4})\D(\d\d?)\D(\d\d?)", text)
    try:
        return date(*map(int, parts.groups())) if parts else None
    except ValueError:
        return None
