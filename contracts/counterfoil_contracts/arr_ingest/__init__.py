"""arr-ingest's contracts: rule sets, jobs, days and the protocol for outside agents."""
