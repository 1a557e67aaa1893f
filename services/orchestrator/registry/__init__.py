"""Capabilities: what is registered, and what of it an account is offered."""
