"""Decides who answers a run, and implements the agents that are not skills."""
