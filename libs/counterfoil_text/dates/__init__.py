"""The date grammar: its rules find expressions, which are combined and then resolved to days."""
