"""SciPy's matrix functions, equations and distances, and NumPy's plain einsum."""

import gallery
import numpy as np
import pytest
import scipy.linalg as sl
from comparing import (
    assert_as_resizable,
    assert_close,
    assert_same_outcome,
    form,
    gpu_calls,
    laid_out,
    outcome,
    random,
    spoiled,
)
from scipy.spatial import distance

MATRICES = gallery.matrices(40)
ROUTINES = {
    "sqrtm": "sqrtm",
    "logm": "logm",
    "polar": "polar",
    "solve_sylvester": "sylvester",
    "solve_continuous_lyapunov": "lyapunov",
    "solve_discrete_lyapunov": "discrete_lyapunov",
    "solve_continuous_are": "riccati",
    "solve_discrete_are": "discrete_riccati",
}


def assert_served(routine, call, dtype):
    theirs = call()
    ours, calls = gpu_calls(call)
    assert calls.get(routine) == 1
    assert form(ours, True) == form(theirs, True)
    assert_as_resizable(ours, theirs)
    assert_close(ours, theirs, dtype)


@pytest.mark.parametrize("name", ROUTINES)
@pytest.mark.parametrize("dtype, layout", [("d", "C"), ("D", "F"), ("f", "strided"), ("F", "C")])
def test_an_ordinary_problem_is_served(name, dtype, layout):
    if name == "logm" and dtype in "fF":
        return assert_same_outcome("sl.logm(a)", {"sl": sl, "a": np.eye(3, dtype=dtype) + 1})
    a = random("D" if dtype in "FD" else "d", 24, 24) / 10 + 2 * np.eye(24)
    given, _ = gallery.problems(a)[name]
    in_type = [x.astype(dtype if np.iscomplexobj(x) else dtype.lower()) for x in given]
    arguments = [laid_out(x, layout) for x in in_type]
    if name == "sqrtm" and sl.sqrtm(*arguments).dtype != dtype:  # As in older releases.
        return assert_same_outcome("sl.sqrtm(a)", {"sl": sl, "a": arguments[0]})
    return assert_served(ROUTINES[name], lambda: getattr(sl, name)(*arguments), dtype)


@pytest.mark.parametrize("name", ROUTINES)
def test_each_item_of_a_stack_is_served(name):
    items = [gallery.problems(random("d", 12, 12) / k + 2 * np.eye(12))[name][0] for k in (9, 12)]
    stacks = [np.stack(parts) for parts in zip(*items)]
    theirs = outcome(lambda: getattr(sl, name)(*stacks))[0]
    if isinstance(theirs[0], type):
        pytest.skip("this SciPy takes no stacks")
    ours, calls = gpu_calls(lambda: getattr(sl, name)(*stacks))
    assert calls.get(ROUTINES[name]) == 2
    assert form(ours, True) == form(theirs, True)
    assert_close(ours, theirs, "d")


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("shape", [(30, 9), (9, 30)])
def test_a_polar_decomposition_takes_any_shape(shape, side):
    assert_served("polar", lambda: sl.polar(random("D", *shape), side), "D")


@pytest.mark.parametrize("matrix", MATRICES)
def test_a_hard_problem_ends_as_on_the_host_with_as_small_a_residual(matrix):
    for name, (arguments, residual_of) in gallery.problems(MATRICES[matrix]).items():

        def call():
            return outcome(lambda: getattr(sl, name)(*arguments))

        (theirs, their_warnings), ((ours, our_warnings), calls) = call(), gpu_calls(call)
        if calls.get(ROUTINES[name]):
            assert form(ours, False) == form(theirs, False), name
            # SciPy's logm warns of its own inaccuracy.
            assert our_warnings == ([] if name == "logm" else their_warnings), name
            assert residual_of(ours) <= 4 * max(residual_of(theirs), np.spacing(1)), name


@pytest.mark.parametrize(
    "call",
    [
        "sl.sqrtm(a - 5 * np.eye(12))",
        "sl.sqrtm(spoiled(a, (3, 4), np.nan))",
        "sl.sqrtm(a[:5])",
        "sl.sqrtm(np.triu(a))",
        "sl.logm(spoiled(a, (3, 4), np.inf))",
        "sl.polar(a, 'middle')",
        "sl.solve_sylvester(a, a, a[:5])",
        "sl.solve_sylvester(a, a, spoiled(a, (3, 4), np.nan))",
        "sl.solve_continuous_lyapunov(np.diag([1.0, -1.0]), np.eye(2))",
        "sl.solve_discrete_lyapunov(a, np.eye(12))",
        "sl.solve_discrete_lyapunov(a, a, 'other')",
        "sl.solve_continuous_are(a, a, a, np.eye(12))",
        "sl.solve_continuous_are(a, a, np.eye(12), np.ones((12, 12)))",
        "sl.solve_continuous_are(a, 0 * a, np.eye(12), np.eye(12))",
        "sl.solve_continuous_are(a, a, np.eye(12, dtype=bool), np.eye(12))",
        "sl.solve_discrete_are(a, a, np.eye(12), np.eye(12), s=a / 50)",
        "sl.solve_discrete_are(a, a, np.eye(12, dtype='e'), np.eye(12))[0] > 0",
        "distance.cdist(a, a[:, :5])",
        "distance.cdist(a, a, 'nonesuch')",
        "distance.cdist(a, a, w=np.arange(12.0))",
        "distance.cdist(a, spoiled(a, (3, 4), np.nan))",
        "distance.pdist(spoiled(a, 3, 0), 'cosine')",
        "distance.pdist(a[:1])",
        "np.einsum('ij,jk->ik', a, a[:9])",
        "np.einsum('ij,jk->iz', a, a)",
        "np.einsum('ij,j1->i1', a, a)",
        "np.einsum('ij,jk', 1e200 * a, 1e200 * np.eye(12)).diagonal() > 0",
    ],
)
def test_other_input_ends_as_on_the_host(call):
    a = random("d", 12, 12) / 5 + 2 * np.eye(12)
    assert_same_outcome(call, {"np": np, "sl": sl, "distance": distance, "a": a, "spoiled": spoiled})


@pytest.mark.parametrize("seed", range(15))
def test_a_marginal_matrix_in_single_precision_is_left_to_scipy(seed):
    q = np.linalg.qr(np.random.default_rng(seed).standard_normal((12, 12)))[0]
    a = (q @ sl.block_diag([[0, 1], [-1, 0]], -np.diag(np.linspace(0.5, 3, 10))) @ q.T).astype("f")
    _, calls = gpu_calls(lambda: outcome(lambda: sl.solve_continuous_lyapunov(a, a @ a.T)))
    assert calls["lyapunov"] == 0


def test_an_einsum_of_sliding_windows_copies_nothing():
    windows = np.lib.stride_tricks.sliding_window_view(random("d", 30, 30), (5, 5))
    assert gpu_calls(lambda: np.einsum("ijkl,klm->ijm", windows, random("d", 5, 5, 8)))[1] == {}


@pytest.mark.parametrize("metric", ["euclidean", "SQE", "cityblock", "cosine", "correlation"])
@pytest.mark.parametrize("dtype, layout", [("d", "C"), ("d", "strided"), ("f", "F"), ("i", "C")])
def test_distances_are_served(metric, dtype, layout):
    x, y = (laid_out(100 * random("d", rows, 21), layout) for rows in (75, 130))
    x = x.astype(dtype, copy=False)
    assert_served("distances", lambda: distance.cdist(x, y, metric), "d")
    assert_served("distances", lambda: distance.pdist(x, metric=metric), "d")


@pytest.mark.parametrize(
    "subscripts, left, right",
    [
        ("ij,jk->ik", (20, 30), (30, 10)),
        (" kj , ij ", (20, 30), (10, 30)),
        ("bij,bjk->bik", (3, 20, 30), (3, 30, 10)),
        ("...ij,...jk", (2, 3, 20, 30), (2, 3, 30, 10)),
        ("...ij,jk->...ki", (3, 20, 30), (30, 10)),
        ("abcd,cedf->faeb", (4, 5, 6, 7), (6, 3, 7, 8)),
        ("ibj,jkb->kib", (20, 3, 30), (30, 10, 3)),
    ],
)
@pytest.mark.parametrize("dtype, layout", [("d", "C"), ("F", "F")])
def test_an_einsum_that_is_a_product_is_served(subscripts, left, right, dtype, layout):
    a, b = laid_out(random(dtype, *left), layout), random(dtype, *right)
    theirs = np.einsum(subscripts, a, b)
    ours, calls = gpu_calls(lambda: np.einsum(subscripts, a, b))
    assert sum(calls.values()) > 0
    assert (ours.dtype, ours.strides, ours.flags.owndata) == (theirs.dtype, theirs.strides, True)
    assert_close(ours, theirs, dtype)


@pytest.mark.parametrize("subscripts", ["ij,ij->ij", "ij,jk->i", "ii,ij->j", "ij,ij"])
def test_another_einsum_is_numpys_own(subscripts):
    a = random("d", 20, 20)
    ours, calls = gpu_calls(lambda: np.einsum(subscripts, a, a))
    assert calls == {}
    np.testing.assert_array_equal(ours, np.einsum(subscripts, a, a))


def test_with_no_gpu_an_einsum_keeps_its_bits(python):
    program = """
import breakeven, numpy as np
a = np.random.default_rng(1).random((500, 500))
theirs = np.einsum("ij,jk", a, a)
breakeven.install()
assert (np.einsum("ij,jk", a, a) == theirs).all()
"""
    python("-c", program, BREAKEVEN_MODE="cpu")
    python("-c", program, BREAKEVEN_MODE="auto", BREAKEVEN_DEVICES="none")
