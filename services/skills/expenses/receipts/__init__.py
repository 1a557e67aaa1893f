"""Stores receipts, and extracts their figures in a child process."""
