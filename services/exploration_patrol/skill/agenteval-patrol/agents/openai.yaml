interface:
  display_name: Agent evaluation patrol
  short_description: Explore a chat agent as its users would, within a budget
  default_prompt: Use $agenteval-patrol to run one beat, and report what you met.
