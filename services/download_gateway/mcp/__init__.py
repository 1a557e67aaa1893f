"""The endpoint /mcp: streamable HTTP, stateless, so that any replica can answer."""
