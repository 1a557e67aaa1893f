"""Which capabilities exist, and which of them an account may use."""
