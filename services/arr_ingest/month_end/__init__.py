"""A hotel's month end: its summary, the month workbook and commission statements."""
