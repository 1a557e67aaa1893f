"""artifact-store: immutable files, where they came from, and who may read them."""
