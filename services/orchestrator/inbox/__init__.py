"""Notifications: each account's inbox, and the channels that also get them."""
