"""statsmodels: a regression with robust standard errors."""

import numpy as np
import statsmodels.api as sm  # type: ignore[import-not-found]
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    x = sm.add_constant(rng.standard_normal((14000, 1450)))
    y = x[:, :20].sum(axis=1) + rng.standard_normal(len(x))
    fit = sm.OLS(y, x).fit(cov_type="HC1")
    return [fit.rsquared, fit.bse.mean(), np.linalg.norm(fit.params)]


timed(job)
