"""The decision without a language model. Nothing here touches a ledger or the network."""
