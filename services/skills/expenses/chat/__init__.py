"""From a message to the tools that it asks for, and from their outputs to an answer."""
