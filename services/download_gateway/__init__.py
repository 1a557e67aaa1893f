"""download-gateway: the only HTTP server. It authenticates, translates and streams."""
