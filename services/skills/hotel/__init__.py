"""Answers questions about hotels' committed days, and puts rule sets live."""
