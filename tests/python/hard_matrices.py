"""Matrices on which algorithms part ways, and the errors by which they are compared."""

import numpy as np


def gaussian(generator, dtype, *shape):
    parts = generator.standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def periodic(stages, rate=0.3):
    """Multiple shooting around a loop. It is well conditioned, but LU's elements grow at each stage."""
    step = np.exp(-0.05) * np.array([[np.cosh(rate), np.sinh(rate)], [np.sinh(rate), np.cosh(rate)]])
    a = np.eye(2 * stages) - np.kron(np.eye(stages, k=-1), step)
    a[:2, -2:] += np.eye(2)
    a[0, -1] = a[-1, 0] = 0.01
    return a


def saddle_point(corner, constraints):
    zeros = np.zeros((len(constraints), len(constraints)))
    return np.block([[corner, constraints.conj().T], [constraints, zeros]])


def hermitian(generator, dtype, n):
    a = gaussian(generator, dtype, n, n)
    return a + a.conj().T


def definite(generator, dtype, n):
    a = gaussian(generator, dtype, n, 2 * n)
    a = a @ a.conj().T / n
    return (a + a.conj().T) / 2


def ordinary_matrices(generator, dtype, n):
    constraints = gaussian(generator, dtype, n // 3, n - n // 3)
    saddle = saddle_point(definite(generator, dtype, n - n // 3), constraints)
    return {
        "general": gaussian(generator, dtype, n, n),
        "orthogonal": np.linalg.qr(gaussian(generator, dtype, n, n)).Q,
        "definite": definite(generator, dtype, n),
        "indefinite": hermitian(generator, dtype, n),
        "saddle point": saddle.astype(dtype),
    }


def in_mixed_units(generator, a, decades):
    units = generator.permutation(np.logspace(0, -decades, len(a)))
    return (a * np.outer(units, units)).astype(a.dtype)


def kernel(n, noise):
    points = np.linspace(0, 10, n)
    return np.exp(-(np.subtract.outer(points, points) ** 2)) + noise * np.eye(n)


def backward_error(a, x, b):
    """The worst of any equation, beside its own terms, in roundings."""
    wide, solution = a.astype(complex), x.astype(complex)
    return (abs(wide @ solution - b) / (abs(wide) @ abs(solution))).max() / np.finfo(x.dtype).eps


def residual(first, second):
    """Of a product that should be the identity, beside its factors' norms, in roundings."""
    left, right = first.astype(complex), second.astype(complex)
    sizes = [abs(x).sum(axis=-1).max() for x in (left @ right - np.eye(left.shape[-1]), left, right)]
    return sizes[0] / (sizes[1] * sizes[2]) / np.finfo(first.dtype).eps
