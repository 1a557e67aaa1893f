"""Expense claims, from a sentence or a receipt to a recorded payment."""
