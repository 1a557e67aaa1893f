"""Ridge regression in little memory."""

import numpy as np

from supervisor_router.engine.lexicon import Floats

_BLOCK = 256


def blocks(size: int) -> list[slice]:
    return [slice(start, min(start + _BLOCK, size)) for start in range(0, size, _BLOCK)]


def ridge(kernel: Floats, noise: Floats, targets: Floats) -> Floats:
    """Gauss-Jordan elimination, by blocks: one `solve` would take four times the kernel's memory.

    The system is positive definite, and so needs no pivoting.
    """
    size = len(kernel)
    system = np.hstack([kernel, targets], dtype=np.float32)
    system[np.diag_indices(size)] += noise
    for pivot in blocks(size):
        rest = system[:, pivot.stop :]
        rest[pivot] = np.linalg.solve(system[pivot, pivot], rest[pivot])
        for other in blocks(size):
            if other != pivot:
                rest[other] -= system[other, pivot] @ rest[pivot]
    return system[:, size:].copy()
