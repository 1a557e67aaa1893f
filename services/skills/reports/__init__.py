"""Makes a hotel's files, such as the month workbook, without a language model."""
