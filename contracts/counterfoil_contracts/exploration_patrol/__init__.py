"""exploration-patrol's contracts: campaigns against chat agents, their sessions and findings."""
