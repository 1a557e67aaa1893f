"""The interface that a skill implements."""
