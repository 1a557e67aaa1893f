"""Carries out runs and confirmed calls as leased work, and closes them."""
