"""The library that every service runs on. Only the client and the contracts are public API."""
