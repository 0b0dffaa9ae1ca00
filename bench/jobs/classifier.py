"""scikit-learn: a logistic regression by L-BFGS, on 0.6 GB of features."""

import numpy as np
from sklearn.linear_model import LogisticRegression  # type: ignore[import-not-found]
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    x = rng.random((30000, 2500))
    x -= 0.5
    x *= np.geomspace(0.1, 6, x.shape[1])
    y = x[:, ::50].sum(axis=1) + 2 * rng.standard_normal(len(x)) > 0
    model = LogisticRegression(tol=1e-9, max_iter=2000).fit(x, y)
    # Where an optimizer stops depends on rounding, so only the leading digits are compared.
    return [round(float(np.linalg.norm(model.coef_)), 1)]


timed(job)
