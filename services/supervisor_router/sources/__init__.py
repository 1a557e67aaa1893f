"""What lives outside the ledger: the configuration file, SOP files and A2A cards."""
