"""Chat for a skill that has no parser: examples choose a tool, and a form gets its arguments."""
