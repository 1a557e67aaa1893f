"""Budgets: `sheet` reads one as people save it, and `handlers` keeps it by night."""
