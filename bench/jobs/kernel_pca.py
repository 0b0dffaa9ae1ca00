"""scikit-learn: all the kernel principal components of a sample."""

import numpy as np
from sklearn.decomposition import KernelPCA  # type: ignore[import-not-found]
from stopwatch import timed


def job() -> list[float]:
    rng = np.random.default_rng(1)
    x = rng.standard_normal((3100, 40))
    model = KernelPCA(kernel="rbf")
    scores = model.fit_transform(x)
    return [model.eigenvalues_[0], np.linalg.norm(scores[:, :50])]


timed(job)
