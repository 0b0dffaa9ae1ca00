"""scikit-learn: kernel ridge regression."""

import numpy as np
from sklearn.kernel_ridge import KernelRidge  # type: ignore[import-not-found]
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    x = rng.standard_normal((11500, 1500))
    y = np.tanh(x[:, :10].sum(axis=1))
    model = KernelRidge(kernel="rbf").fit(x[:9000], y[:9000])
    return [model.score(x[9000:], y[9000:]), np.linalg.norm(model.dual_coef_)]


timed(job)
