"""Reads an SOP, and finds what is wrong with it."""
