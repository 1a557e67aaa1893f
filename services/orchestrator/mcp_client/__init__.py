"""Connects to MCP servers, and offers their tools as ours."""
