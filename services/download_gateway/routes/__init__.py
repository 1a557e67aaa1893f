"""The routes: each turns a request into a command for the owner, and decides nothing."""
