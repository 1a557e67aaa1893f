"""Jobs that are left to an outside agent: our side of the protocol, and a reference worker."""
