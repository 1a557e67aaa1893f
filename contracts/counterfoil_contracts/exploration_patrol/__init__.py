"""exploration-patrol's contracts: campaigns against chat agents, and what was found."""
