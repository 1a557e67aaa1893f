"""What a service stands on. It is internal: only the client and the contracts are public."""
