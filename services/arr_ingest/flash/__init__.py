"""The morning flash. Every figure in it is a result of the figures query."""
