"""OPERA's "History and Forecast", stored as snapshots of a hotel's nights."""
