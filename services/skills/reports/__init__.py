"""Makes the channel report, an HTML page with charts, without a language model."""
