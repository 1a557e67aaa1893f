"""Runs a model's Python code in isolation, in a workspace that belongs to one run."""
