"""Stacks of matrices, against the original."""

import numpy as np
import pytest
import scipy
import scipy.linalg as sl
from comparing import (
    assert_as_resizable,
    assert_close,
    assert_same_outcome,
    form,
    gpu_calls,
    laid_out,
    on_device,
    random,
    rebuilt_eigh,
    rebuilt_qr,
    rebuilt_svd,
    spoiled,
)

N = 33
MANY, FEW = (3, 6), (2,)


def names_for(dtype, layout, count):
    def arranged(stack):
        if layout == "F":
            return stack.mT.copy().mT
        return np.repeat(stack, 2, axis=0)[::2] if layout == "apart" else laid_out(stack, layout)

    square = random(dtype, *count, N, N) / N**0.5
    definite = square @ square.conj().mT + np.eye(N, dtype=dtype)
    definite = (definite + definite.conj().mT) / 2
    stacks = {
        "a": square + 2 * np.eye(N, dtype=dtype)[::-1],
        "low": np.tril(definite) + np.triu(square, 1),
        "up": np.triu(definite) + np.tril(square, -1),
        "b": random(dtype, *count, N, 3),
    }
    names = {"nl": np.linalg, "sl": sl, "np": np, "spoiled": spoiled, "v": random(dtype, N)}
    return names | {name: arranged(stack) for name, stack in stacks.items()}


def skip_if_refused(call):
    if call.startswith("sl.") and np.lib.NumpyVersion(scipy.__version__) < "1.16.0":
        pytest.skip("this SciPy takes no stacks")


def compare(call, unique, names, dtype):
    """Returns the calls that ran on the device."""
    skip_if_refused(call)
    before = {name: np.copy(x) for name, x in names.items() if isinstance(x, np.ndarray)}
    theirs = eval(call, names)
    ours, calls = gpu_calls(lambda: eval(call, names))
    assert form(ours, True) == form(theirs, True)
    assert_as_resizable(ours, theirs)
    unique = unique or (lambda result: result)
    assert_close(unique(ours), unique(theirs), dtype)
    assert all(np.array_equal(names[name], x) for name, x in before.items())
    return calls


BATCHED = {
    "nl.solve(a, b)": ("solve_batched", None),
    "nl.solve(a, b[0, 0])": ("solve_batched", None),
    "nl.solve(a, v)": ("solve_batched", None),
    "nl.inv(a)": ("invert_batched", None),
    "nl.cholesky(low)": ("cholesky_batched", None),
    "nl.cholesky(up, upper=True)": ("cholesky_batched", None),
    "nl.eigh(low)": ("eigh_batched", rebuilt_eigh),
    "nl.eigvalsh(up, 'U')": ("eigh_batched", None),
    "sl.solve(a, b)": ("solve_batched", None),
    "sl.solve(a, v, assume_a='gen')": ("solve_batched", None),
    "sl.inv(a)": ("invert_batched", None),
    "sl.cholesky(up)": ("cholesky_batched", None),
    "sl.cholesky(a=low, lower=True)": ("cholesky_batched", None),
    "sl.eigh(up, lower=False)": ("eigh_batched", rebuilt_eigh),
    "sl.eigh(low, eigvals_only=True)": ("eigh_batched", None),
}


@pytest.mark.parametrize(("dtype", "layout"), [*zip("fdFD", "CCCC"), *zip("dD", "FF")])
@pytest.mark.parametrize("call", BATCHED)
def test_many_items_are_one_call(call, dtype, layout):
    routine, unique = BATCHED[call]
    assert compare(call, unique, names_for(dtype, layout, MANY), dtype) == {routine: 1}


@pytest.mark.parametrize("layout", ["apart", "strided"])
@pytest.mark.parametrize("call", BATCHED)
def test_a_strided_stack_is_one_call_if_the_result_has_room_for_a_copy(call, layout):
    routine, unique = BATCHED[call]
    calls = compare(call, unique, names_for("d", layout, MANY), "d")
    assert calls == {routine: 1} or "solve" in call or "eigvals" in call


def test_items_that_lie_apart_are_read_in_place():
    names = names_for("d", "apart", (18,))
    assert compare("nl.solve(a, b)", None, names, "d") == {"solve_batched": 1}


ITEM_BY_ITEM = {
    "nl.solve(a, b)": None,
    "nl.solve(a, v)": None,
    "nl.det(a)": None,
    "nl.slogdet(a)": None,
    "nl.eigh(low)": rebuilt_eigh,
    "nl.svd(b)": rebuilt_svd,
    "sl.solve(a, b)": None,
    "sl.solve(a, v)": None,
    "sl.inv(a)": None,
    "sl.cholesky(up)": None,
    "sl.lu_factor(a)": None,
    "sl.solve_triangular(up, b)": None,
    "sl.qr(b)": rebuilt_qr,
    "sl.eigh(low)": rebuilt_eigh,
    "sl.svd(b)": rebuilt_svd,
    "sl.lstsq(b, a)": None,
    "sl.expm(a)": None,
}


@pytest.mark.parametrize(("dtype", "layout"), ["dC", "FF"])
@pytest.mark.parametrize("call", ITEM_BY_ITEM)
def test_a_few_items_are_each_taken_over(call, dtype, layout, finished):
    compare(call, ITEM_BY_ITEM[call], names_for(dtype, layout, FEW), dtype)
    assert [result is not None for result in finished] == [True, True]


@pytest.mark.parametrize("count", [(18,), FEW])
@pytest.mark.parametrize(
    "call",
    [
        "nl.solve(a, b[:, 1:])",
        "nl.solve(spoiled(a, (1, 3), 0), b)",
        "nl.inv(b)",
        "nl.inv(spoiled(a, (1, 3, 4), np.nan))",
        "nl.cholesky(spoiled(low, (1, 3, 3), -1))",
        "nl.cholesky(spoiled(low, (1, 3, 4), np.nan))",
        "sl.solve(spoiled(a, (1, 3), 0), b)",
        "sl.solve(a, spoiled(b, (1, 3), np.inf))",
        "sl.solve(spoiled(a, 1, np.eye(33) - 3 * np.triu(np.ones((33, 33)), 1)), b, assume_a='gen')",
        "sl.inv(a * np.logspace(0, 18, 33))",
        "sl.inv(a, nonsense=1)",
        "sl.inv(a, a=a)",
        "sl.cholesky(spoiled(up, (1, 4, 3), np.nan))",
        "sl.eigh(spoiled(low, (1, 3, 4), np.nan))",
    ],
)
def test_a_bad_item_ends_as_it_does_without_us(call, count):
    assert_same_outcome(call, names_for("d", "C", count))


def test_a_stack_of_many_groups_is_whole():
    a = random("d", 40_000, 3, 3)
    a = a @ a.mT + np.eye(3)
    assert_close(on_device(lambda: np.linalg.inv(a)), np.linalg.inv(a), "d")
    assert_close(rebuilt_eigh(on_device(lambda: np.linalg.eigh(a)))[1], a, "d")


@pytest.mark.parametrize("call", ["sl.inv(a)", "sl.solve(a, v)"])
def test_an_item_whose_bound_is_loose_does_not_waste_the_batch(call):
    skip_if_refused(call)
    names = names_for("f", "C", (18,))
    names["a"][5] *= np.logspace(0, 5.6, N, dtype="f")
    assert gpu_calls(lambda: eval(call, names))[1].popitem()[1] == 1


def test_the_order_of_leading_axes_is_kept():
    a = np.asfortranarray(names_for("d", "C", MANY)["a"])
    assert on_device(lambda: np.linalg.inv(a)).strides == np.linalg.inv(a).strides


def test_items_are_not_run_for_nothing_if_a_later_one_has_no_plan(finished):
    skip_if_refused("sl.expm")
    names = names_for("d", "C", (5,))
    names["a"][-1] = np.eye(N)
    compare("sl.expm(a)", None, names, "d")
    assert len(finished) == 1
