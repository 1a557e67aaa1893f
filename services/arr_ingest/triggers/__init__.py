"""Exports that arrive with nobody sending them: a drop folder, and a watched bucket."""
