"""Runs, their calls and what they have read, as the ledger holds them."""
