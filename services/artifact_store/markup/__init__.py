"""Finds what a page or a drawing would run or load. It never changes the file."""
