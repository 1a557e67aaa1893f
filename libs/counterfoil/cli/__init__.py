"""The `counterfoil` command. A module of commands imports what is heavy only when it runs."""
