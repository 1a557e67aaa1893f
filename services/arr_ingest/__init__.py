"""arr-ingest: an OPERA export becomes a versioned day of channel facts and a workbook."""
