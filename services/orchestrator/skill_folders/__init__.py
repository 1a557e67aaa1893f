"""Skills in the Agent Skills format: a folder with a SKILL.md, for use with a language model."""
