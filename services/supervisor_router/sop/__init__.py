"""Parses an SOP, and reports its errors and warnings."""
