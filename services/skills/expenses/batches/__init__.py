"""Approved claims, gathered for payment."""
