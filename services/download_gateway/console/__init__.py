"""The console: pages rendered on the server, from the commands that the API sends too."""
