"""Calls that are large enough for every tile, panel and thread of the device's methods."""

import os

import hard_matrices as hard
import numpy as np
import pytest
import scipy.linalg as sl
from comparing import gpu_calls, on_device

nl = np.linalg
N = 600 if "BREAKEVEN_BACKEND" in os.environ else 2100


@pytest.fixture(scope="module", params="dD")
def matrices(request):
    return hard.ordinary_matrices(np.random.default_rng(1), request.param, N)


def from_device(call):
    result, calls = gpu_calls(call)
    assert list(calls.values()) == [1]
    return result


def assert_same_product(left, right):
    """Compares the images of one vector, beside the lengths of the left factors."""
    images = []
    for factors in (left, right):
        image = np.linspace(-1, 1, factors[-1].shape[1])
        for factor in reversed(factors):
            image = factor @ image
        images.append(image)
    scale = np.prod([nl.norm(factor) for factor in left])
    assert nl.norm(images[0] - images[1]) <= 20 * N * np.finfo(float).eps * scale


@pytest.mark.parametrize("library", [nl, sl])
def test_ordinary_systems_are_solved_and_inverted_there(matrices, library):
    b = matrices["general"][:, :3].copy()
    for a in matrices.values():
        assert_same_product([a, from_device(lambda: library.solve(a, b))], [b])
        assert_same_product([a, from_device(lambda: library.inv(a))], [np.eye(N)])


def test_products_and_factors(matrices):
    a, definite = matrices["general"], matrices["definite"]
    assert_same_product([a, definite], [from_device(lambda: a @ definite)])
    assert_same_product([a.T, a], [from_device(lambda: a.T @ a)])
    assert_same_product(from_device(lambda: nl.qr(a)), [a])
    lower = from_device(lambda: nl.cholesky(definite))
    assert_same_product([lower, lower.conj().T], [definite])
    invert = sl.get_lapack_funcs("trtri", [lower])
    assert_same_product([from_device(lambda: invert(lower, 1))[0], lower], [np.eye(N)])


def test_a_kernel_matrixs_factor_is_inverted_there():
    lower = sl.cholesky(hard.kernel(N, 1e-6), lower=True)
    assert_same_product([from_device(lambda: sl.lapack.dtrtri(lower, 1))[0], lower], [np.eye(N)])


def test_spectra(matrices):
    a, hermitian = matrices["general"][:, : N // 2], matrices["indefinite"]
    values, vectors = from_device(lambda: nl.eigh(hermitian))
    assert_same_product([vectors * values, vectors.conj().T], [hermitian])
    u, values, vh = from_device(lambda: nl.svd(a, full_matrices=False))
    assert_same_product([u * values, vh], [a])
    square = a[: N // 3, : N // 3]
    values, vectors = from_device(lambda: nl.eig(square))
    assert_same_product([square, vectors], [vectors * values])


def test_a_symmetric_system_on_which_lu_grows_in_one_corner(matrices):
    constraints = hard.periodic(60)
    corner = hard.saddle_point(0.1 * np.eye(120), constraints)
    a = sl.block_diag(matrices["definite"], corner)
    b = np.ones((len(a), 1), a.dtype)
    assert hard.backward_error(a, on_device(lambda: sl.solve(a, b, assume_a="her")), b) < 100
