"""Questions about figures: from a message's words to queries, and on to an answer."""
