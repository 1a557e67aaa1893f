"""Pages of our own for each kind of effect, and ordinary ones that look alike.

URL stands for the address of the test's own listener.
"""

import codecs
import gzip
from dataclasses import dataclass
from urllib.parse import quote

PNG = "data:image/png;base64," + (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink">%s</svg>'
XHTML = '<html xmlns="http://www.w3.org/1999/xhtml"><body>%s</body></html>'
XHTML_DTD = '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "URL/xhtml1-strict.dtd">'


@dataclass(frozen=True)
class Page:
    name: str
    text: str
    kind: str | None = None
    encoding: str = "utf-8"
    mark: bytes = b""
    by_itself: bool = True
    """Whether Chromium's page shows the effect unasked. Others need a click, or another browser."""

    def content(self, url="http://127.0.0.1:9"):
        text = self.text.replace("URL", url)
        # An image that tries to load and run things, as no image can.
        busy = SVG % f'<script>a=1</script><mask id="m"><image href="{url}/x"/></mask>'
        text = text.replace("BUSY", f"data:image/svg+xml,{quote(busy)}")
        content = self.mark + text.encode(self.encoding)
        return gzip.compress(content) if self.name.endswith(".svgz") else content


def _of(kind, pages, **options):
    return [Page(name, text, kind, **options) for name, text in pages.items()]


ACTIVE = [
    *_of(
        "script",
        {
            "script.html": "<script>a=1</script>",
            "module.html": '<script type="module" src="URL/x"></script>',
            "script-in-svg.html": "<svg><script>a=1</script></svg>",
            "script-below-depth-256.html": "<div>" * 300 + "<script>a=1</script>",
            "script.svg": SVG % "<script>a=1</script>",
            "prefixed.svg": SVG % '<x:script xmlns:x="http://www.w3.org/1999/xhtml">a=1</x:script>',
            "entity.svg": '<!DOCTYPE svg [<!ENTITY s "&#60;script>a=1&#60;/script>">]>'
            + SVG % "&s;",
            "script.xhtml": XHTML % "<script>a=1</script>",
            "data.xml": '<rows><script xmlns="http://www.w3.org/1999/&#120;html">a=1</script></rows>',
        },
    ),
    *_of(
        "script",
        {
            "expression.html": '<p style="width:expression(1)">',
            "script.svgz": SVG % "<script>a=1</script>",
        },
        by_itself=False,
    ),
    Page("utf-16.html", "<script>a=1</script>", "script", "utf-16le", codecs.BOM_UTF16_LE),
    Page("utf-16-unmarked.html", "<?xml?><script>a=1</script>", "script", "utf-16le"),
    *_of(
        "handler",
        {
            "onload.html": "<body ONLOAD=a=1>",
            "second-body.html": "<p>x<body onload=a=1>",
            "onerror.html": "<img/src=data:,x /onerror=a=1>",
            "noscript-as-text.html": '<noscript><p title="</noscript><svg onload=a=1>">',
            "breaking-out-of-svg.html": "<svg><style><img src=data:, onerror=a=1></style></svg>",
            "default-attribute.svg": '<!DOCTYPE svg [<!ATTLIST svg onload CDATA "a=1">]>'
            + SVG % "",
        },
    ),
    *_of(
        "script_url",
        {
            "link.html": '<a href=" \x01jaVa&#9;script&colon;a=1">x</a>',
            "padded-link.html": f'<a href="java{"&#10;" * 500}script:a=1">x</a>',
            "data-link.html": '<a href="data:text/html,x">x</a>',
            "xlink.svg": SVG % '<a xlink:href="javascript:a=1"/>',
            "case.svg": SVG % '<a href="javascript:a=1" HREF="#"/>',
            "animated-link.html": '<svg><a><animate attributeName=href values="#a;javascript:a=1">',
            "named-entity.xhtml": XHTML_DTD + XHTML % '<a href="javascript&colon;a=1">x</a>',
        },
        by_itself=False,
    ),
    *_of("frame", {"iframe.html": '<iframe src="URL/x">', "frame.html": "<frameset><frame src=x>"}),
    *_of("object", {"object.html": '<object data="URL/x">', "embed.html": '<embed src="URL/x">'}),
    *_of("refresh", {"refresh.html": '<meta http-equiv=Refresh content="0;url=URL/x">'}),
    *_of("form", {"form.html": '<form action="URL/x"><button>Send'}, by_itself=False),
    *_of("base", {"base.html": '<base href="URL/">'}, by_itself=False),
    *_of(
        "style_sheet",
        {
            "stylesheet.html": '<link rel="x\nStyleSheet" href="URL/x">',
            "import.html": '<style>@import "URL/x";</style>',
            "escaped-import.html": '<style>@\\69mport/**/url("URL/x");</style>',
            "split-import.html": '<svg><style>@im<!---->p<g></g>ort "URL/x";</style></svg>',
            "instruction.svg": '<?xml-stylesheet href="URL/x.css" type="text/css"?>' + SVG % "",
        },
    ),
    *_of("request", {"preload.html": '<link rel=preload as=image href="URL/x">'}),
    *_of(
        "request",
        {
            "preconnect.html": '<link rel=preconnect href="URL">',
            "ping.html": '<a href="#a" ping="URL/x">x</a>',
            "external-entity.svg": '<!DOCTYPE svg [<!ENTITY e SYSTEM "URL/x">]>' + SVG % "&e;",
        },
        by_itself=False,
    ),
    *_of(
        "resource",
        {
            "image.html": '<img src="URL/x">',
            "relative.html": "<image src=logo.png>",
            "srcset.html": f'<img srcset="{PNG} 0.1x,URL/x 1x">',
            "srcset-brackets.html": f'<img srcset="{PNG} (,{PNG}),URL/x 1x">',
            "picture.html": '<picture><source srcset="URL/x"><img></picture>',
            "poster.html": '<video poster="URL/x"></video>',
            "input.html": '<input type=image src="URL/x">',
            "background.html": '<table background="URL/x"><td>x',
            "look-alike-attribute.html": '<body background="URL/x" bac\u212aground="#">',
            "css.html": '<p style="background:url(URL/x)">x',
            "css-escape.html": "<style>p{background:\\75 r\\6c(URL/x)}</style><p>x",
            "css-entity.html": '<p style="background:&#117;rl(URL/x)">x',
            "font.html": "<style>@font-face{font-family:f;src:url(URL/x)}p{font:1em f}</style><p>x",
            "image-set.html": "<p style=\"background:image-set('URL/x' 1x)\">x",
            "image-set-variable.html": "<p style=\"--u:'URL/x';background:image-set(var(--u))\">x",
            "variable.html": '<p style="--u:url(URL/x);background:var(--u)">x',
            "svg-image.html": '<svg><image xlink:href="URL/x" width=9 height=9></svg>',
            "svg-filter.svg": SVG
            % '<filter id="f"><feImage href="URL/x"/></filter><circle r="9" filter="url(#f)"/>',
            "svg-mask.html": '<svg><circle r=9 mask="url(URL/x)"></svg>',
            "shadow-tree.html": '<div><template shadowrootmode=open><img src="URL/x"></template>',
            "nested-shadow-tree.html": "<div><template shadowrootmode=open>" * 2
            + "<img src=URL/x>",
            "selected-content.html": "<select><button><selectedcontent><img src=URL/x>"
            "</selectedcontent></button><option selected>a</option></select>",
        },
    ),
    *_of(
        "resource",
        {
            "icon.html": '<link rel="shortcut icon" href="URL/x">',
            "noscript.html": '<noscript><img src="URL/x"></noscript>',
            "use.html": '<svg><use href="URL/x#a"/></svg>',
            "animated-image.html": '<svg><image><set attributeName="href" to="URL/x"/></svg>',
            "animated-fill.html": '<svg><rect><set attributeName="fill" to="url(URL/x#a)"/></svg>',
            "playlist.html": '<video src="data:application/octet-stream,%23EXTM3U"></video>',
            "deep-css.html": f"<style>{'a{' * 5000}background:url(URL/x)</style>",
            "scanned-cdata.html": "<svg><![CDATA[><img src=URL/x>]]></svg>",
            "scanned-style.html": '<svg><style><a title="</style><img src=URL/x>"></svg>',
        },
        by_itself=False,
    ),
    # The second byte of 淺 is a backslash in any other encoding.
    Page(
        "gbk-ends-a-string.html",
        '<meta charset=gbk><style>p{content:"淺";background:url(URL/x)}/*"*/</style><p>x',
        "resource",
        "gbk",
    ),
    Page(
        "gbk-declared-late.html",
        f"<head><!--{'-' * 1100}--><meta charset=gbk>"
        '<style>p{content:"淺";background:url(URL/x)}/*"*/</style><p>x',
        "resource",
        "gbk",
    ),
    *_of(
        "ambiguous",
        {
            "iso-2022-jp.html": "<meta charset=iso-2022-jp><scr\x1b(Bipt>a=1</script>",
            "bad-url.html": "<style>p{color:url(a b\\\\);background:url(URL/x)}</style><p>x",
        },
    ),
    *_of(
        "ambiguous",
        {"older-select.html": "<select><style></select><img src=URL/x></style>"},
        by_itself=False,
    ),
    *_of("malformed", {"broken.svg": SVG % "<g>"}, by_itself=False),
]

_CHINESE = "<title>日报</title><p style=\"font-family:'宋体'\">淺水湾酒店的收入</p>"

ORDINARY = [
    *_of(
        None,
        {
            "modern-css.html": """<!doctype html><style>
                /* @import url(URL/x); */
                @namespace svg url(http://www.w3.org/2000/svg);
                @layer base { :root { --ink: oklch(40% .1 250); color: var(--ink) } }
                @property --n { syntax: "<number>"; inherits: false; initial-value: 0 }
                @media print { @page { margin: 1cm } a::after { content: "url(" attr(href) ")" } }
                @font-face { font-family: own; src: local(Arial), url(data:font/woff2;base64,AAAA) }
                @yet-to-come (x: 1) { p { unknown: thing(1) } }
                p { font-family: own; background: linear-gradient(red, var(--ink)) }
                p { & b { all: unset } }
                li::before { content: "\\2022" }
                </style><p>x""",
            "embedded-images.html": f"""<link rel=icon href="{PNG}"><img src="{PNG}"><img src="">
                <img srcset="{PNG} 1x, {PNG} 2x"><p style="background:url('{PNG}')">x
                <p style="background:image-set('{PNG}' 1x type('image/png'))">x
                <p style="background:url(data:image/png;base64,{"A" * 900})">""",
            "busy-image.html": """<img src="BUSY"><p style="background:url(BUSY)">x
                <p style="mask:url(BUSY#m)">x<svg><circle r=9 mask="url(BUSY#m)" /></svg>""",
            "links.html": """<a href="URL/a" target=_blank>a</a> <a href="mailto:">b</a>
                <a href="#top">c</a> <a href="javascript.html">d</a>
                <a download="a.csv" href="data:text/csv;charset=utf-8,a">e</a>
                <link rel=canonical href="URL/b"><link rel=stylesheet><q cite="URL/c">f</q>
                <meta property="og:image" content="URL/d">""",
            "office.html": """<html xmlns:v="urn:schemas-microsoft-com:vml"><head>
                <meta http-equiv=Content-Type content="text/html; charset=utf-8">
                <link rel=File-List href="report_files/filelist.xml">
                <!--[if lt IE 9]><script src="URL/x"></script><![endif]-->
                <style><!-- v\\:* {behavior:url(#default#VML)}
                .a {mso-number-format:"\\@"} --></style>
                <body bgcolor=white>
                <table border=1 cellpadding=2><td nowrap x:num>1<o:p></o:p></table>
                <![if !vml]><v:fill on="f"/><v:imagedata src="image001.png"/><![endif]>""",
            "chart.html": """<svg viewBox="0 0 9 9"><title>Rooms</title>
                <style><![CDATA[ g > rect { fill: url(#g) } ]]></style>
                <linearGradient id=g /><path id=p d="M0 0H9" marker-end="url(#m)"/><use href="#p"/>
                <g><rect width=1 height=2><animate attributeName=height values="0;2" dur=1s /></g>
                <a href="URL/a"><text>x</text></a></svg>""",
            "controls.html": """<button>Print</button><input value=1><select><option>a</select>
                <details open><summary>More</summary></details><progress value=1></progress>
                <dialog><form method=dialog><button>Close</button></form></dialog>
                <noscript><p>x</p></noscript><template><p>x</p></template>""",
            "writing-about-html.html": """<pre>&lt;script src="URL/x"&gt; url(URL/x) onload=</pre>
                <textarea><script>a=1</script></textarea><!-- <img src="URL/x"> -->
                <p title="javascript:a=1" data-src="URL/x">x
                <script type="application/ld+json">{"@context": "URL/x"}</script>""",
            "depth-512.html": "<div>" * 510,
            "drawing.svg": '<?xml version="1.0"?><!DOCTYPE svg SYSTEM "URL/svg11.dtd">'
            + SVG % f'<image xlink:href="{PNG}"/><i:guide xmlns:i="urn:editor" href="URL/x"/>',
            "entities.xhtml": XHTML_DTD + XHTML % "<p>a&nbsp;b &copy;</p>",
        },
    ),
    Page("gbk.html", f"<meta charset=gb2312>{_CHINESE}", encoding="gbk"),
    Page("gbk-undeclared.html", _CHINESE, encoding="gbk"),
    Page("bom.html", _CHINESE, mark=codecs.BOM_UTF8),
    Page("utf-16-bom.html", _CHINESE, encoding="utf-16le", mark=codecs.BOM_UTF16_LE),
    Page(
        "gbk.svg", '<?xml version="1.0" encoding="GBK"?>' + SVG % "<text>淺水湾</text>", None, "gbk"
    ),
]


def named(page):
    return page.name
