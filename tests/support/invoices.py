"""Made-up invoices and till receipts, in the forms in which people bring them."""

import io
import secrets
import zipfile
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from xml.sax.saxutils import escape

import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFont

TILL_ROLL = """\
HARBOUR LIGHTS CAFE
12 Quay Street
Date: 23/02/2026 19:42
Fish pie 2 x 18.50|37.00
Salad|9.80
Coffee 2 x 3.70|7.40
Subtotal|54.20
VAT 20%|10.84
TOTAL EUR|65.04
Cash|70.00
Change|4.96
Thank you for your visit"""


def _number():
    return f"2631{secrets.randbelow(10**16):016}"


@dataclass(frozen=True)
class Invoice:
    """A fully digital Chinese invoice. Each has a number of its own."""

    total: str = "325.50"
    tax: str = "9.48"
    day: date = date(2026, 3, 4)
    buyer: str = "示例科技有限公司"
    buyer_tax_id: str = "91310000MA1K000001"
    seller: str = "示例出行服务有限公司"
    item: str = "*运输服务*客运服务费"
    number: str = field(default_factory=_number)

    @property
    def before_tax(self):
        return Decimal(self.total) - Decimal(self.tax)

    def xml(self):
        return f"""<?xml version="1.0" encoding="UTF-8"?>
<EInvoice>
  <Header><EIid>{self.number}</EIid></Header>
  <EInvoiceData>
    <SellerInformation><SellerName>{escape(self.seller)}</SellerName></SellerInformation>
    <BuyerInformation>
      <BuyerIdNum>{self.buyer_tax_id}</BuyerIdNum><BuyerName>{self.buyer}</BuyerName>
    </BuyerInformation>
    <BasicInformation>
      <TotalAmWithoutTax>{self.before_tax}</TotalAmWithoutTax><TotalTaxAm>{self.tax}</TotalTaxAm>
      <TotalTax-includedAmount>{self.total}</TotalTax-includedAmount>
    </BasicInformation>
    <IssuItemInformation><ItemName>{self.item}</ItemName></IssuItemInformation>
  </EInvoiceData>
  <TaxSupervisionInfo>
    <InvoiceNumber>{self.number}</InvoiceNumber><IssueTime>{self.day}</IssueTime>
  </TaxSupervisionInfo>
</EInvoice>
""".encode()

    def pieces(self):
        """(left, top, text) in millimetres: the form's labels first, as real files have them."""
        return [
            *((70, 10, "电子发票（普通发票）"), (130, 18, "发票号码："), (130, 24, "开票日期：")),
            *((10, 36, "名称："), (110, 36, "名称：")),
            *((10, 44, "纳税人识别号："), (110, 44, "纳税人识别号：")),
            *((10, 56, "项目名称"), (10, 76, "合计"), (10, 86, "价税合计"), (130, 86, "（小写）")),
            *((148, 18, self.number), (148, 24, f"{self.day:%Y年%m月%d日}")),
            *((21, 36, self.buyer), (121, 36, self.seller), (35, 44, self.buyer_tax_id)),
            *((135, 44, "91310000MA1K000002"), (10, 64, self.item)),
            *((130, 76, f"￥{self.before_tax}"), (170, 76, f"￥{self.tax}")),
            (145, 86, f"￥{self.total}"),
        ]

    def pdf(self):
        return pdf(self.pieces())

    def ofd(self):
        texts = "".join(
            f'<ofd:TextObject Boundary="{left} {top} 60 4" Size="3.2">'
            f'<ofd:TextCode X="0" Y="3">{escape(text)}</ofd:TextCode></ofd:TextObject>'
            for left, top, text in self.pieces()
        )
        page = f'<ofd:Page xmlns:ofd="http://www.ofdspec.org/2016">{texts}</ofd:Page>'
        return zipped({"OFD.xml": "<OFD/>", "Doc_0/Pages/Page_0/Content.xml": page})

    def qr(self):
        return qr(f"01,32,,{self.number},{self.total},{self.day:%Y%m%d},,A1B2")


def zipped(members):
    with zipfile.ZipFile(sink := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return sink.getvalue()


def pdf(pieces):
    """One page in STSong, which a PDF may name without holding it."""
    content = "".join(
        f"BT /F 9 Tf {left * 2.83:.1f} {400 - top * 2.83:.1f} Td "
        f"<{text.encode('utf-16-be').hex()}> Tj ET\n"
        for left, top, text in pieces
    )
    font = "/Type/Font/BaseFont/STSong-Light"
    return f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 595 420]/Contents 4 0 R
  /Resources<</Font<</F 5 0 R>>>>>> endobj
4 0 obj <</Length {len(content)}>> stream
{content}endstream endobj
5 0 obj <<{font}/Subtype/Type0/Encoding/UniGB-UCS2-H/DescendantFonts[<<{font}
  /Subtype/CIDFontType0/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>/W[1 95 500]
  /FontDescriptor<</FontName/STSong-Light/Flags 6/Ascent 880/Descent -120
  /FontBBox[0 -120 1000 880]>>>>]>> endobj
trailer <</Root 1 0 R>>
%%EOF""".encode()


def qr(text):
    code = zxingcpp.create_barcode(text, zxingcpp.QRCode)
    return Image.fromarray(np.asarray(code.to_image(scale=5))).convert("RGB")


def till_roll(text=TILL_ROLL):
    rows, font = text.splitlines(), ImageFont.load_default(24)
    picture = Image.new("RGB", (440, 40 * len(rows) + 40), "white")
    draw = ImageDraw.Draw(picture)
    for number, row in enumerate(rows):
        label, _, price = row.partition("|")
        draw.text((20, 20 + 40 * number), label, "black", font)
        draw.text((420, 20 + 40 * number), price, "black", font, anchor="ra")
    return picture


def photographed(picture, degrees):
    """On a desk, askew, as a JPEG with no note of which way is up."""
    turned = picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="tan")
    desk = Image.new("RGB", (turned.width * 5 // 4, turned.height * 5 // 4), "tan")
    desk.paste(turned, (turned.width // 8, turned.height // 8))
    return saved(desk, "JPEG", quality=80)


def saved(picture, format, **options):
    picture.save(sink := io.BytesIO(), format, **options)
    return sink.getvalue()
