"""Names for what a test makes in the shared installation."""

from uuid import uuid4

_WITHOUT_VOWELS = str.maketrans("ae", "bd")


def random_code():
    """Eight hex digits that spell no word, such as "feb" or "cab": a message may hold them."""
    return uuid4().hex[:8].translate(_WITHOUT_VOWELS)
