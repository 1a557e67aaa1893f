"""Notifications: the inbox, and the channels beyond it."""
