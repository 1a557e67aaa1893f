"""The tools of every run: Python in a sandbox, exports, and child runs."""
