"""NumPy: layers of random two-site gates on a matrix product state."""

import numpy as np
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    bond, site = 420, 2

    def random(*shape: int) -> np.ndarray:
        return rng.standard_normal(shape) + 1j * rng.standard_normal(shape)

    state = [random(bond, site, bond) for _ in range(4)]
    entropies = []
    for i in (0, 2, 1) * 4:
        gate = np.linalg.qr(random(site**2, site**2))[0].reshape([site] * 4)
        pair = np.tensordot(state[i], state[i + 1], axes=1)
        pair = np.einsum("stuv,auvb->astb", gate, pair, optimize=True)
        u, s, vh = np.linalg.svd(pair.reshape(bond * site, -1), full_matrices=False)
        s = s[:bond] / np.linalg.norm(s[:bond])
        state[i] = u[:, :bond].reshape(bond, site, bond)
        state[i + 1] = (s[:, None] * vh[:bond]).reshape(bond, site, bond)
        entropies.append(-np.sum(s**2 * np.log(s**2)))
    return entropies


timed(job)
