"""By default, the signs and phases of vectors and the order of eig do not depend on the side."""

import breakeven
import numpy as np
import pytest
import scipy.linalg as sl
from comparing import gpu_calls, laid_out, parts, random

nl = np.linalg
N = 110

CALLS = [
    "nl.eigh(h)",
    "nl.eigh(chain)",
    "nl.eigh(np.stack(2 * [h]))",
    "nl.eigh(stack)",
    "nl.svd(a)",
    "nl.svd(tall, full_matrices=False)",
    "nl.svd(tall.T, full_matrices=False)",
    "nl.eig(a)",
    "nl.eig(a - a.conj().T)",
    "nl.eig(shift)",
    "nl.eigvals(a)",
    "sl.eigh(h)",
    "sl.eigh(h, definite)",
    "sl.eigh(h, subset_by_index=(3, 40))",
    "sl.eigh(h, driver='ev')",
    "sl.svd(tall, full_matrices=False)",
    "sl.svd(tall.T, full_matrices=False, lapack_driver='gesvd')",
    "sl.eig(a)",
    "sl.eig(h)",
    "sl.eig(a, left=True)",
    "sl.eigvals(a)",
]


def problem(dtype, layout):
    a, stack = random(dtype, N, N), random(dtype, 2, 170, 20, 20)
    arrays = {
        "a": a,
        "h": a + a.conj().T,
        "definite": a @ a.conj().T + N * np.eye(N),
        "tall": random(dtype, 2 * N, N),
        # Each eigenvector has two largest elements.
        "chain": (2 * np.eye(N) - np.eye(N, k=1) - np.eye(N, k=-1)).astype(dtype),
        "shift": np.roll(np.eye(N, dtype=dtype), 1, 0),
    }
    laid = {name: laid_out(array, layout) for name, array in arrays.items()}
    return {**globals(), **laid, "stack": stack + stack.conj().mT}


def on_host(call):
    breakeven.install()
    with breakeven.mode("cpu"):
        return call()


@pytest.mark.parametrize("layout", "CF")
@pytest.mark.parametrize("dtype", "dD")
@pytest.mark.parametrize("call", CALLS)
def test_both_sides_give_the_same_vectors_and_order(call, dtype, layout):
    names = problem(dtype, layout)
    ours, calls = gpu_calls(lambda: eval(call, names))
    assert all(calls.values()) and calls
    for x, y in zip(parts(ours), parts(on_host(lambda: eval(call, names))), strict=True):
        np.testing.assert_allclose(x, y, atol=1e-8)


@pytest.mark.parametrize("dtype", "fdFD")
@pytest.mark.parametrize("n", [N, 370])
def test_a_settled_eig_is_still_lapacks(dtype, n):
    a = random(dtype, n, n)
    values, vectors = on_host(lambda: sl.eig(a))
    tolerance = 50 * n * np.finfo(dtype).eps
    np.testing.assert_allclose(a @ vectors, vectors * values, atol=tolerance)
    np.testing.assert_allclose(nl.norm(vectors, axis=0), 1, atol=tolerance)
    assert (abs(values[1:]) < 1.03 * abs(values[:-1])).all()
    largest_real = np.where(vectors.imag == 0, vectors.real, 0).max(axis=0)
    assert (largest_real > 0.999 * abs(vectors).max(axis=0)).all()
    if dtype in "fd":
        (first,) = np.nonzero(values.imag > 0)
        assert len(first) > 0 and np.array_equal(values[first + 1], values[first].conj())


def test_a_seed_gives_the_same_samples_on_both_sides():
    a = random("d", 400, 400)
    covariance = a @ a.T

    def draw():
        return np.random.default_rng(1).multivariate_normal(np.zeros(400), covariance, 3)

    np.testing.assert_allclose(gpu_calls(draw)[0], on_host(draw), atol=1e-7)


BITS = """
    import hashlib, sys, numpy as np, scipy.linalg as sl
    a = np.random.default_rng(1).random((int(sys.argv[1]),) * 2)
    results = *np.linalg.eig(a), *np.linalg.svd(a), *sl.eigh(a)
    print(hashlib.sha256(b"".join(x.tobytes() for x in results)).hexdigest())
"""


@pytest.mark.parametrize(
    ("order", "settings"),
    [
        ("99", {}),
        ("370", {"BREAKEVEN_DEVICES": "none"}),
        ("370", {"BREAKEVEN_MODE": "cpu", "BREAKEVEN_SIGNS": "any"}),
    ],
)
def test_a_call_that_could_never_run_on_a_card_keeps_every_bit(python, order, settings):
    program = python.script(BITS)
    routed = python("-m", "breakeven", program, order, **{"BREAKEVEN_MODE": "auto", **settings})
    assert routed.stdout == python(program, order).stdout


def test_uninstall_gives_the_librarys_own_signs_back(python):
    plain = python(python.script(BITS), "120").stdout
    program = "    import breakeven\n    breakeven.install()\n    breakeven.uninstall()" + BITS
    assert python(python.script(program), "120").stdout == plain
