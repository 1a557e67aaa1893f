"""Takes a backup of a running installation, and restores one into an empty home."""
