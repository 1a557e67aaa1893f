"""The simulated user and its detectors. It uses no ledger and no network."""
