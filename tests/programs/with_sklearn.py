"""Prints what some of scikit-learn's dense estimators find, as JSON."""

import json

import numpy as np
from sklearn.decomposition import PCA
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.linear_model import LinearRegression, Ridge

x = np.random.default_rng(1).standard_normal((90, 30))
y = np.sin(x).sum(axis=1)
found = [
    LinearRegression().fit(x, y).coef_,
    Ridge().fit(x, y).coef_,
    PCA(5, svd_solver="full").fit(x).explained_variance_,
    GaussianProcessRegressor(alpha=0.1, optimizer=None).fit(x / 5, y).predict(x / 6),
]
print(json.dumps(np.concatenate(found).tolist()))
