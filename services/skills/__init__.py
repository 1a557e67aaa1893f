"""Each package here whose module `skill` has a `skill` is installed. None imports another."""
