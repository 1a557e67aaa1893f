"""Background tasks, by a cron time or an event."""
