from counterfoil_contracts.i18n import Text


class Unclear(Exception):
    """No file is made, and the answer is this question."""

    def __init__(self, question: Text) -> None:
        super().__init__(question)
        self.question = question
