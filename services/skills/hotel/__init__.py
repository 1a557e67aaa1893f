"""Answers from committed hotel facts, and puts rule sets live."""
