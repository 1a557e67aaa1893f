"""Finds what a page or a drawing would run or load. It judges, and never rewrites."""
