"""Routes a message without a language model. Nothing here uses the ledger or the network."""
