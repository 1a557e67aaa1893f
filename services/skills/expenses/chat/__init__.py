"""Parses chat messages, calls the tools that they ask for, and builds the replies."""
