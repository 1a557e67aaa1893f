"""Tool calls: each is permitted and recorded before it runs, and is replayed after a crash."""
