"""The handlers of the orchestrator's commands, queries and events."""
