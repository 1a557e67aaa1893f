"""Tool calls: the one wrapper, direct calls, and confirmations."""
