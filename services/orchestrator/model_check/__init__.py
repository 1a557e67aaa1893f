"""`counterfoil model check`: scores the configured model on a few tasks with pretend tools."""
