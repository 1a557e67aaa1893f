"""How a person gets a browser's login: with a password, or with a link that works once."""
