from tests.support.inn import inn, own_inn  # noqa: F401
