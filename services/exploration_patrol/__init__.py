"""exploration-patrol: a resident tester of chat agents."""
