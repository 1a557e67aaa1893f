"""Shows a morning flash: in the console's page, as a file, and as a few lines of text."""

from counterfoil_flash.headlines import headlines
from counterfoil_flash.page import STYLE, file_name, render_body, render_file, render_summary

__all__ = ["STYLE", "file_name", "headlines", "render_body", "render_file", "render_summary"]
