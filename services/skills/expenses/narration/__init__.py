"""Expenses as people tell them, in Chinese or English. Pure rules: what is unsure is left open."""
