import numpy as np
import pytest

from supervisor_router.engine.ridge import ridge


@pytest.mark.parametrize("size", [1, 256, 257, 700])
def test_elimination_by_blocks_agrees_with_one_solve(size):
    chance = np.random.default_rng(size)
    points = chance.normal(size=(size, 16))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    kernel = np.exp(points @ points.T - 1).astype(np.float32)
    noise, targets = np.full(size, 0.05), chance.random((size, 3)) < 0.3

    weights = ridge(kernel, noise, targets)

    assert weights == pytest.approx(np.linalg.solve(kernel + np.diag(noise), targets), abs=0.01)
