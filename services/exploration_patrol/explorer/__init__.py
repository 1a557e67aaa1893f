"""The simulated user and its detectors. It is pure: text goes in, and text comes out."""
