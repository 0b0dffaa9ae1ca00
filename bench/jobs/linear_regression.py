"""scikit-learn: least squares with many features."""

import numpy as np
from sklearn.linear_model import LinearRegression  # type: ignore[import-not-found]
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    x = rng.standard_normal((18000, 2100))
    y = x @ rng.standard_normal(x.shape[1]) + rng.standard_normal(len(x))
    model = LinearRegression().fit(x, y)
    return [model.score(x, y), np.linalg.norm(model.coef_)]


timed(job)
