"""JPEG previews, since browsers show no HEIC, and no PDF inside a sandbox or on a phone."""

import io
from functools import partial

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import NotFound
from counterfoil_runtime.children import ChildFailed, LimitExceeded, Limits, run_in_child

_LONGEST_SIDE = 1800
_LIMITS = Limits(memory_bytes=1024**3, cpu_seconds=10)


def has_preview(media_type: str) -> bool:
    return media_type.startswith(("image/", "application/pdf"))


async def render_jpeg(content: bytes, media_type: str) -> bytes:
    """A JPEG of an image, or of a PDF's first page."""
    try:
        return await run_in_child(partial(_draw, content, media_type), _LIMITS)
    except (ChildFailed, LimitExceeded):
        raise NotFound(Text("This file can't be shown. Download it instead.")) from None


def _draw(content: bytes, media_type: str) -> bytes:
    # Imported in the child alone, so that no decoder runs in the gateway's own process.
    import pi_heif
    import pypdfium2
    from PIL import Image, ImageOps

    if media_type == "application/pdf":
        page = pypdfium2.PdfDocument(content)[0]
        image = page.render(scale=_LONGEST_SIDE / max(page.get_size())).to_pil()
    else:
        pi_heif.register_heif_opener()
        formats = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF")
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(content), formats=formats))
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    background = Image.new("RGBA", image.size, "white")
    background.alpha_composite(image.convert("RGBA"))
    background.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()
