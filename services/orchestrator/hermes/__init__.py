"""Standing tasks, which start runs on a schedule or after an event."""
