"""What Counterfoil's services say to each other and to clients: a module for each owner."""
