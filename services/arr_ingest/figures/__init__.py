"""The one query for a hotel's figures."""
