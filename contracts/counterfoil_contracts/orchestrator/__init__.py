"""orchestrator's contracts: runs, confirmations, conversations, capabilities, tasks, the inbox."""
