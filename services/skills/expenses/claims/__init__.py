"""Claims in the ledger: their states, their checks, and the tools that change them."""
