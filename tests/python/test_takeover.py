"""Each function that is taken over, against the original."""

import warnings

import breakeven
import numpy as np
import pytest
import scipy.linalg as sl
from breakeven._scipy_habits import may_be_definite
from comparing import (
    assert_as_resizable,
    assert_close,
    assert_same_outcome,
    form,
    gpu_calls,
    laid_out,
    on_device,
    random,
    rebuilt_eig,
    rebuilt_eigh,
    rebuilt_qr,
    rebuilt_svd,
    sorted_parts,
    spoiled,  # noqa: F401 (the calls in strings use it)
)

nl = np.linalg
N = 37


class Problem:
    def __init__(self, dtype, layout):
        square = random(dtype, N, N) / N**0.5
        definite = square @ square.conj().T + np.eye(N, dtype=dtype)
        definite = (definite + definite.conj().T) / 2
        lu, self.pivots = sl.lu_factor(square + 2 * np.eye(N, dtype=dtype)[::-1])
        tall = random(dtype, 3 * N, N)
        self.arrays = {
            "a": square + 2 * np.eye(N, dtype=dtype)[::-1],
            "t": square / 4 + 2 * np.eye(N, dtype=dtype),
            "h": definite,
            "low": np.tril(definite) + np.triu(square, 1),
            "up": np.triu(definite) + np.tril(square, -1),
            "lu": lu,
            "both": square + square.conj().T,
            "twin": square + square.T,
            "skew": square - square.conj().T + np.diag(square.diagonal()) / 8,
            "b": random(dtype, N, 5),
            "v": random(dtype, N),
            "tall": tall,
            "wide": tall.T,
            "flat": tall * (np.arange(N) > 2),
            "y": random(dtype, 3 * N, 4),
            "w": random(dtype, 3 * N),
        }
        for name, array in self.arrays.items():
            setattr(self, name, laid_out(array, layout))

    def is_intact(self):
        return all(np.array_equal(getattr(self, name), x) for name, x in self.arrays.items())


# Each call, and for some what is unique about its result.
CALLS = {
    "nl.solve(p.a, p.b)": None,
    "nl.solve(p.a, p.v)": None,
    "nl.inv(p.a)": None,
    "nl.det(p.a)": None,
    "nl.slogdet(p.a)": None,
    "nl.cholesky(p.low)": None,
    "nl.cholesky(p.up, upper=True)": None,
    "nl.eigh(p.low)": rebuilt_eigh,
    "nl.eigh(p.up, 'U')": rebuilt_eigh,
    "nl.eigvalsh(p.low)": None,
    "nl.eig(p.skew)": rebuilt_eig,
    "nl.eig(p.both)": rebuilt_eig,
    "nl.eigvals(p.skew)": sorted_parts,
    "nl.svd(p.tall)": rebuilt_svd,
    "nl.svd(p.wide, full_matrices=False)": rebuilt_svd,
    "nl.svd(p.tall, compute_uv=False)": None,
    "nl.pinv(p.tall)": None,
    "nl.lstsq(p.tall, p.y)": None,
    "nl.lstsq(p.wide, p.v)": None,
    "nl.lstsq(p.flat, p.w, rcond=1e-4)": None,
    "nl.qr(p.tall, 'reduced')": rebuilt_qr,
    "nl.qr(p.tall, 'complete')": rebuilt_qr,
    "nl.qr(p.wide, 'r')": np.abs,
    "sl.solve(p.a, p.b)": None,
    "sl.solve(p.a, p.v, assume_a='gen')": None,
    "sl.solve(p.a.real, p.b.real, transposed=True)": None,
    "sl.solve(p.up, p.b, assume_a='pos')": None,
    "sl.solve(p.low, p.b, lower=True, assume_a='pos')": None,
    "sl.solve(p.up, p.b, assume_a='her')": None,
    "sl.solve(p.low, p.v, lower=True, assume_a='sym')": None,
    "sl.inv(p.a)": None,
    "sl.inv(p.both + 5 * np.eye(N, dtype=p.a.dtype))": None,
    "sl.cholesky(p.up)": None,
    "sl.cholesky(p.low, lower=True, check_finite=False)": None,
    "sl.cho_factor(p.low, True)": lambda result: (np.tril(result[0]), result[1]),
    "sl.cho_solve((p.t, True), p.b)": None,
    "sl.cho_solve((p.t, False), p.v)": None,
    "sl.lu_factor(p.tall)": None,
    "sl.lu_solve((p.lu, p.pivots), p.b)": None,
    "sl.lu_solve((p.lu, p.pivots), p.v, trans=2)": None,
    "sl.solve_triangular(p.t, p.b)": None,
    "sl.solve_triangular(p.t, p.b, 'T', lower=True)": None,
    "sl.solve_triangular(p.t, p.v, trans=2, unit_diagonal=True)": None,
    "sl.qr(p.tall)": rebuilt_qr,
    "sl.qr(p.tall, mode='economic')": rebuilt_qr,
    "sl.qr(p.wide, mode='r')": lambda result: np.abs(result[0]),
    "sl.qr(p.tall, pivoting=True)": lambda result: (*rebuilt_qr(result), result[2]),
    "sl.qr(p.tall, mode='economic', pivoting=True)": lambda parts: (*rebuilt_qr(parts), parts[2]),
    "sl.eig(p.skew)": rebuilt_eig,
    "sl.eig(p.both)": rebuilt_eig,
    "sl.eig(p.skew, right=False)": sorted_parts,
    "sl.eigvals(p.skew)": sorted_parts,
    "sl.eigh(p.both, p.low)": rebuilt_eigh,
    "sl.eigh(p.both, p.up, lower=False, type=2, eigvals_only=True)": None,
    "sl.eigh(p.both, p.low, subset_by_index=[0, 4])": rebuilt_eigh,
    "sl.eigh(p.both, subset_by_index=(3, 9), eigvals_only=True)": None,
    "sl.eigh(p.low)": rebuilt_eigh,
    "sl.eigh(p.up, lower=False, eigvals_only=True)": None,
    "sl.svd(p.wide)": rebuilt_svd,
    "sl.svd(p.tall, full_matrices=False)": rebuilt_svd,
    "sl.svd(p.tall, compute_uv=False)": None,
    "sl.lstsq(p.tall, p.y)": None,
    "sl.lstsq(p.tall, p.w)": None,
    "sl.lstsq(p.wide, p.b)": None,
    "sl.lstsq(p.flat, p.w, cond=1e-4)": None,
    "sl.solve(b=p.b, a=p.a)": None,
    "sl.expm(p.a / 50)": None,
    "sl.expm(A=p.a * 5)": None,
}


@pytest.mark.parametrize("layout", ["C", "F", "strided"])
@pytest.mark.parametrize("dtype", "fdFD")
@pytest.mark.parametrize("call", CALLS)
def test_a_result_is_like_the_originals(call, dtype, layout, finished):
    p = Problem(dtype, layout)
    theirs = eval(call)
    ours = on_device(lambda: eval(call, globals(), {"p": p}))
    assert [result is not None for result in finished] == [True]
    assert form(ours, layout != "strided") == form(theirs, layout != "strided")
    unique = CALLS[call] or (lambda result: result)
    assert_close(unique(ours), unique(theirs), dtype)
    assert p.is_intact()
    assert_as_resizable(ours, theirs)


@pytest.mark.parametrize("cutoff", [np.array(2.0**-5, "f"), np.array(2.0**-10), np.float32(2**-15)])
@pytest.mark.parametrize("dtype", "fdD")
def test_a_cutoff_may_be_an_array_of_any_type(cutoff, dtype, finished):
    a = random(dtype, 90, 20) * np.logspace(0, -5.5, 20, dtype="f")
    for lstsq in (nl.lstsq, sl.lstsq):
        assert on_device(lambda: lstsq(a, a[:, 0], cutoff))[2] == lstsq(a, a[:, 0], cutoff)[2] < 20
    assert len(finished) >= 1


@pytest.mark.parametrize("layout", ["C", "F", "strided"])
@pytest.mark.parametrize("dtype", "fdFD")
def test_products(dtype, layout):
    p = Problem(dtype, layout)
    out = laid_out(p.y, layout)
    for call, routine in (
        (lambda: p.tall @ p.b, "gemm"),
        (lambda: np.matmul(p.tall, p.b[:, :4], out=out).copy(), "gemm"),
        (lambda: p.tall.T @ p.tall, "syrk"),
        (lambda: p.tall @ p.tall.T, "syrk"),
    ):
        ours, calls = gpu_calls(call)
        assert calls == {routine: 1}
        assert routine != "syrk" or np.array_equal(ours, ours.T)
        assert_close(ours, call(), dtype)


@pytest.mark.parametrize("dtype", "fdFD")
def test_a_stack_of_products_is_one_call(dtype):
    a, b = random(dtype, 50, 7, 9), random(dtype, 50, 9, 5)
    for call in (lambda: a @ b, lambda: a[::2] @ b[0], lambda: b.mT @ a.mT):
        ours, calls = gpu_calls(call)
        assert calls == {"gemm_batched": 1}
        assert_close(ours, call(), dtype)


@pytest.mark.parametrize(
    "call",
    [
        "nl.solve(p.a, p.y)",
        "nl.inv(p.tall)",
        "nl.inv(spoiled(p.a, 3, 0))",
        "nl.solve(spoiled(p.a, (3, 4), np.nan), p.b)",
        "nl.det(spoiled(p.a, 3, 0))",
        "nl.det(p.a * 1e30)",
        "nl.cholesky(-p.h)",
        "nl.eigh(spoiled(p.h, (4, 3), np.nan))",
        "nl.svd(spoiled(p.a, (4, 3), np.nan))",
        "nl.qr(p.a, 'nonsense')",
        "sl.solve(p.a, p.y)",
        "sl.solve(p.a, p.b, nonsense=1)",
        "sl.solve(spoiled(p.a, 3, 0), p.b)",
        "sl.solve(p.a, spoiled(p.b, 3, np.inf))",
        "sl.solve(np.eye(N) - np.triu(np.ones((N, N)), 1) * 3, p.b, assume_a='gen')",
        "sl.inv(p.a * np.logspace(0, 18, N))",
        "sl.inv(spoiled(p.a, (3, 4), np.inf))",
        "sl.cholesky(-p.h)",
        "sl.cholesky(spoiled(p.h, (4, 3), np.nan))",
        "sl.cho_solve((spoiled(p.t, (3, 4), np.nan), True), p.b)",
        "sl.lu_factor(spoiled(p.a, 3, 0))",
        "sl.lu_factor(spoiled(p.a, (3, 4), np.nan))",
        "sl.lu_solve((p.lu, p.pivots), spoiled(p.b, 3, np.nan))",
        "sl.solve_triangular(spoiled(p.t, (3, 3), 0), p.b)",
        "sl.solve_triangular(spoiled(p.t, (4, 3), np.nan), p.b)",
        "sl.eigh(spoiled(p.h, (3, 4), np.nan))",
        "sl.eigh(p.both, -p.h)",
        "sl.eigh(p.both, p.tall)",
        "sl.eigh(p.both, p.h, type=4)",
        "sl.eigh(p.both, spoiled(p.h, (3, 4), np.nan))",
        "sl.eigh(p.both, subset_by_index=[3, N])",
        "sl.eigh(p.both, subset_by_index=[3, 2])",
        "sl.eigh(p.both, subset_by_index=[1, 2], driver='evd')",
        "sl.eig(spoiled(p.a, (3, 4), np.nan))",
        "nl.eig(spoiled(p.a, (3, 4), np.inf))",
        "nl.eig(np.triu(np.ones((N, N))))",
        "sl.solve(np.ones((N, N)), p.b, assume_a='sym')",
        "sl.solve(p.a, p.b, assume_a='nonsense')",
        "sl.inv(np.ones((N, N)), assume_a='sym')",
        "sl.inv(p.up, assume_a='sym')",
        "sl.inv(p.low, assume_a='pos', lower=True)",
        "sl.qr(spoiled(p.a, (3, 4), np.nan))",
        "sl.svd(spoiled(p.a, (3, 4), np.inf))",
        "sl.expm(p.tall)",
        "sl.expm(spoiled(p.a, (3, 4), np.nan))",
        "sl.lstsq(p.tall, spoiled(p.y, 3, np.nan))",
        "sl.lstsq(p.tall, p.y, cond=-1)[0]",
        "nl.lstsq(p.tall, p.y, np.array(0.1, object))",
    ],
)
def test_bad_input_ends_as_it_does_without_us(call):
    assert_same_outcome(call, {**globals(), "p": Problem("d", "C")})


@pytest.mark.parametrize("dtype", "dD")
def test_an_inverse_has_its_matrixs_symmetry_exactly(dtype, finished):
    p = Problem(dtype, "C")
    hermitian, symmetric = on_device(lambda: (sl.inv(p.both), sl.inv(p.twin)))
    assert len(finished) == 2
    assert np.array_equal(hermitian, hermitian.conj().T) and np.array_equal(symmetric, symmetric.T)
    for product in (p.both @ hermitian, p.twin @ symmetric):
        np.testing.assert_allclose(product, np.eye(N), atol=1e-10)


@pytest.mark.parametrize("dtype", "dD")
def test_a_matrix_that_only_looks_definite_is_inverted_by_scipy(dtype, finished):
    a = Problem(dtype, "C").both + 2 * np.eye(N)
    assert may_be_definite(a) and nl.eigvalsh(a)[0] < 0
    np.testing.assert_allclose(a @ on_device(lambda: sl.inv(a)), np.eye(N), atol=1e-10)
    assert finished == []


@pytest.mark.parametrize("sign", [1, -1])
def test_a_kernels_inverse_keeps_its_small_residual(sign, finished):
    points = np.linspace(0, 10, 200)
    kernel = sign * (np.exp(-(np.subtract.outer(points, points) ** 2)) + 1e-6 * np.eye(200))
    inverses = on_device(lambda: sl.inv(kernel)), sl.inv(kernel)
    ours, theirs = (np.abs(kernel @ inverse - np.eye(200)).max() for inverse in inverses)
    # The negative one is left to SciPy, and the LU of 1.14 has a residual of 3e-4 on this side.
    assert ours < (2e-6 if sign > 0 else max(2e-6, 10 * theirs))
    assert [result is not None for result in finished] == [sign > 0]


def test_a_scipy_call_that_may_overwrite_still_works_in_place():
    a = np.asfortranarray(Problem("d", "F").h)
    b = a[:, 0].copy()
    assert np.shares_memory(on_device(lambda: sl.solve(a, b, overwrite_b=True)), b)
    assert_close(b, np.eye(N)[0], "d")
    assert np.shares_memory(on_device(lambda: sl.cholesky(a, overwrite_a=True)), a)


def test_subclasses_and_odd_arrays_go_to_the_original(finished):
    class Tagged(np.ndarray):
        pass

    a = Problem("d", "C").a
    for odd in (a.view(Tagged), a[::-1], a.astype(">f8"), a.tolist()):
        assert_close(on_device(lambda: sl.lu_factor(odd)), sl.lu_factor(odd), "d")
        assert_close(np.matmul(*on_device(lambda: nl.qr(odd))), np.asarray(odd), "d")
    assert finished == []


def test_another_array_type_is_found_by_the_function_that_it_listed():
    class Duck:
        def __array_function__(self, function, types, arguments, named):
            return listed[function]

    breakeven.install()
    listed = {nl.qr: "its own"}
    assert nl.qr(Duck()) == "its own"


@pytest.mark.parametrize("dtype", "fdFD")
def test_the_exponential_of_a_rotations_generator_is_that_rotation(dtype, finished):
    angle = 100
    ours = on_device(lambda: sl.expm(np.array([[0, -angle], [angle, 0]], dtype)))
    assert len(finished) == 1
    cosine, sine = np.cos(angle), np.sin(angle)
    assert_close(ours, np.array([[cosine, -sine], [sine, cosine]]), dtype)


def test_an_exponential_that_scaling_would_spoil_is_left_to_scipy(finished):
    a = np.array([[1, 1e8], [1e-8, -1]])
    np.testing.assert_allclose(on_device(lambda: sl.expm(a)), sl.expm(a), rtol=1e-13)
    assert finished == []


def test_a_solve_for_one_column_is_offered_if_its_factor_is_very_large():
    breakeven.install()
    for order, routine in ((400, None), (1500, "dpotrs")):
        factor = np.empty((order, order))
        assert breakeven.explain(sl.cho_solve, (factor, True), factor[0]).routine == routine


def test_an_ill_conditioned_system_warns_at_any_scale():
    a = (np.eye(N) - np.triu(np.ones((N, N)), 1) * 0.6).astype("f") * np.float32(1e25)
    with pytest.warns(sl.LinAlgWarning):
        on_device(lambda: sl.solve(a, np.ones(N, "f"), assume_a="gen"))


def test_a_result_that_is_turned_down_counts_as_the_cpus():
    a = Problem("d", "C").a * np.logspace(0, 15, N)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert gpu_calls(lambda: sl.inv(a))[1] == {"gesv": 0}
