"""Who answers a run: a skill, a language model with tools, or a remote agent."""
