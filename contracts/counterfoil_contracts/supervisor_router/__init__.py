"""supervisor-router's contracts: lines of business, their SOPs, and routing decisions."""
