"""Principal component analysis in plain NumPy. Usage: pca.py [ROWS COLUMNS]

To use the GPU where it pays: python -m breakeven pca.py
"""

import sys

import numpy as np

rows, columns = map(int, sys.argv[1:]) if len(sys.argv) > 1 else (50_000, 4_000)
random = np.random.default_rng(1)

# Noise, and five hidden factors of falling strength.
data = random.random((rows, columns))
for factor, group in enumerate(np.array_split(data[:, : columns // 2], 5, axis=1)):
    group += random.standard_normal((rows, 1)) / (factor + 1)

data -= data.mean(axis=0)
u, s, components = np.linalg.svd(data, full_matrices=False)
scores = u[:, :8] * s[:8]

np.testing.assert_allclose(scores[:100], data[:100] @ components[:8].T, atol=1e-8)
for number, share in enumerate(s[:3] ** 2 / np.sum(s**2), 1):
    print(f"component {number} explains {share:.2%} of the variance")
