"""Lets a language model answer with tools. What it says is checked, and never taken on trust."""
