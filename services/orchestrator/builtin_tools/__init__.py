"""The tools that belong to no skill: running code, exporting a file, starting a child run."""
