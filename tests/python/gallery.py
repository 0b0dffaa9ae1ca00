"""Hard matrices for the matrix functions and equations, and the residual of each."""

import numpy as np
import scipy.linalg as sl

norm = np.linalg.norm


def matrices(n):
    """By name. Most have their eigenvalues in the right half-plane."""
    normal = np.random.default_rng(n).standard_normal
    i, j = np.indices((n, n)) + 1.0
    one, noise = np.eye(n), normal((n, n)) / n**0.5
    q = np.linalg.qr(normal((n, n)))[0]
    laplacian = 2 * one - np.eye(n, k=1) - np.eye(n, k=-1)

    def rotated(a):
        return q @ a @ q.T

    def modes(damping):
        pairs = [w * np.array([[damping, 1], [-1, damping]]) for w in np.geomspace(1, 30, n // 2)]
        return rotated(sl.block_diag(*pairs))

    def covariance(rows):
        x = normal((rows, n))
        return x.T @ x / rows

    gallery = {
        "random": noise,
        "identity and dust": one + 1e-12 * noise,
        "complex": one * (1.6 + 1j) + noise + 1j * noise.T @ q,
        "complex near the axis": rotated(np.diag(np.exp(1j * np.linspace(-3.1, 3.1, n)))),
        "laplacian": laplacian,
        "biharmonic": laplacian @ laplacian,
        "convection": laplacian + 0.9 * (np.eye(n, k=1) - np.eye(n, k=-1)),
        "grcar": sum(np.eye(n, k=k) for k in range(4)) - np.eye(n, k=-1),
        "lehmer": np.minimum(i, j) / np.maximum(i, j),
        "least index": np.minimum(i, j),
        "parter": 1 / (i - j + 0.5),
        "hilbert": 1 / (i + j - 1),
        "shifted hilbert": 1 / (i + j - 1) + 1e-9 * one,
        "kac, murdock and szego": 0.99 ** np.abs(i - j),
        "frank": np.triu(n + 1 - np.maximum(i, j), -1),
        "pei": 1e-3 * one + 1,
        "kernel": np.exp(-(((i - j) / 4) ** 2)) + 1e-6 * one,
        "markov": (lambda p: p / p.sum(1, keepdims=True))(np.abs(noise) + n**0.5 * one),
        "covariance": covariance(n + 2),
        "singular covariance": covariance(n // 2),
        "covariances": covariance(n + 10) @ covariance(2 * n),
        "jordan": rotated(2 * one + np.eye(n, k=1)),
        "steep jordan": rotated(one + 1.1 * np.eye(n, k=1)),
        "two clusters": rotated(np.diag(np.where(np.arange(n) % 2, 1e4, 1e-4))),
        "one small": rotated(np.diag([1e-11, *[1] * (n - 1)])),
        "one negative": rotated(np.diag([-0.5, *range(1, n)])),
        "diagonal": np.diag(np.geomspace(1, 1e3, n)),
        "triangular": np.triu(noise) + 2 * one,
    }
    for shift in (1.1, 1.5, 30):
        gallery[f"shifted by {shift}"] = noise + shift * one
    for power in (2, 6, 10, 14):
        gallery[f"condition 1e{power}"] = rotated(np.diag(np.geomspace(1, 10.0**-power, n)))
    for damping in (1e-1, 1e-3, 1e-8):
        gallery[f"damping {damping}"] = modes(damping)
    for size in (1, 4, 16):
        gallery[f"departure {size}"] = rotated(np.diag(i[:, 0] / 8) + size * np.triu(noise, 1))
    for power in (2, 6):
        weights = np.geomspace(1, 10.0**power, n)
        gallery[f"unbalanced by 1e{power}"] = (noise + 2 * one) * weights / weights[:, None]
        gallery[f"graded by 1e{power}"] = (noise + 2 * one) * (weights * weights[:, None]) ** 0.5
    for scale in (1e-30, 1e30):
        gallery[f"scaled by {scale}"] = scale * (noise + 2 * one)
    return gallery


def problems(a):
    """By function: its arguments, and the residual of a result relative to the terms."""
    n = len(a)
    normal = np.random.default_rng(1).standard_normal
    c, b, r = normal((n, n)).astype(a.dtype), normal((n, n // 4)), np.eye(n // 4) + 0.1
    q, g = c @ c.T / n, b @ np.linalg.solve(r, b.T)
    other = a.T + np.abs(a).max() * np.eye(n)
    step = np.linalg.solve(np.eye(n) + a, np.eye(n) - a)

    def relative(*terms):
        return norm(sum(terms)) / sum(map(norm, terms))

    def discrete_riccati(x):
        ax = step.conj().T @ x
        return relative(ax @ step, -x, q, -ax @ b @ np.linalg.solve(r + b.T @ x @ b, b.T @ x @ step))

    def polar(factors):
        u, p = factors
        return max(relative(u @ p, -a), relative(u.conj().T @ u, -np.eye(n)))

    return {
        "sqrtm": ((a,), lambda x: relative(x @ x, -a)),
        "logm": ((a,), lambda x: relative(sl.expm(x), -a)),
        "polar": ((a,), polar),
        "solve_sylvester": ((a, other, c), lambda x: relative(a @ x, x @ other, -c)),
        "solve_continuous_lyapunov": ((-a, q), lambda x: relative(a @ x, x @ a.conj().T, q)),
        "solve_discrete_lyapunov": ((step, q), lambda x: relative(step @ x @ step.conj().T, -x, q)),
        "solve_continuous_are": (
            (-a, b, q, r),
            lambda x: relative(a.conj().T @ x, x @ a, x @ g @ x, -q),
        ),
        "solve_discrete_are": ((step, b, q, r), discrete_riccati),
    }
