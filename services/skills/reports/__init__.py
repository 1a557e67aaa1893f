"""Makes the channel report, with no model: facts, a page with charts, and `export_file`."""
