"""Parses expenses from Chinese or English sentences. An uncertain value is left for a question."""
