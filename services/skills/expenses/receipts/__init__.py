"""Receipts: reading their files, in a child process, and keeping what was read."""
