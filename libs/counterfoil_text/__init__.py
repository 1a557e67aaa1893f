"""Reading and writing Chinese and English, for the core and for every skill."""
