"""The one entry for messages, schedules and events. Its core imports no skill."""
