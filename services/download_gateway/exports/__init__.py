"""Files that are made for one request: figures as CSV or a workbook, and the budget template."""
