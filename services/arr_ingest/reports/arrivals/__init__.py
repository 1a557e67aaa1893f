"""OPERA's "Arrivals: Detailed", stored as versions of days. `arr_ingest.processor` reads it."""
