"""scikit-learn: a Gaussian process, and the uncertainty of its predictions."""

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor  # type: ignore[import-not-found]
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    x = rng.uniform(-1, 1, (7600, 6))
    y = np.sin(3 * x).sum(axis=1) + 0.1 * rng.standard_normal(len(x))
    model = GaussianProcessRegressor(alpha=0.01, optimizer=None).fit(x, y)
    mean, deviation = model.predict(rng.uniform(-1, 1, (6000, 6)), return_std=True)
    return [mean.std(), deviation.mean(), model.log_marginal_likelihood_value_]


timed(job)
