"""supervisor-router: picks the agent for a message, and never calls it."""
