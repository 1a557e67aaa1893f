"""The routes that do more than forward one operation. `http.forwarding` makes the others."""
