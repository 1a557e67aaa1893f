"""Webhooks, which pass events on to other systems."""
