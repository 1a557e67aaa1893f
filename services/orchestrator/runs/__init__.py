"""A run, from its record to its close."""
