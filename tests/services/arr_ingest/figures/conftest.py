import pytest

from counterfoil_contracts.arr_ingest.figures import FiguresQuery
from tests.support.opera import DAY


@pytest.fixture
def figures(manager, hotel):
    """Asks about this test's hotel, by default for the one day of `opera.row`."""

    def figures(*metrics, first=DAY, last=None, user=manager, **more):
        asked = {"properties": [hotel], "first": first, "last": last or first} | more
        return user.client.hotels.figures(FiguresQuery(metrics=metrics, **asked))

    return figures
