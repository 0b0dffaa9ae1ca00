"""Where the device's algorithm is not the host's, the result is as accurate as the host's."""

import hard_matrices as hard
import numpy as np
import pytest
import scipy
import scipy.linalg as sl
from comparing import gpu_calls, on_device

nl = np.linalg
needs_stacks = pytest.mark.skipif(
    np.lib.NumpyVersion(scipy.__version__) < "1.16.0", reason="SciPy takes no stacks"
)


@pytest.fixture(params=range(3))
def generator(request):
    return np.random.default_rng(request.param)


def assert_as_accurate(call, error_of, least=30):
    """The errors are in roundings, of which either side may have the better luck."""
    theirs, ours = error_of(call()), error_of(on_device(call))
    assert ours <= max(10 * theirs, least), (ours, theirs)


def stays_on_device(call):
    return list(gpu_calls(call)[1].values()) == [1]


def control_problem(generator, stages):
    constraints = hard.periodic(stages, generator.uniform(0.25, 0.35))
    return hard.saddle_point(0.1 * np.eye(len(constraints)), constraints)


@pytest.mark.parametrize("stages", [15, 25, 40, 70, 130])
@pytest.mark.parametrize("assume_a", [{}, {"assume_a": "sym"}, {"assume_a": "her"}], ids=str)
@pytest.mark.parametrize("dtype", "dD")
def test_a_symmetric_solve_where_lu_grows(generator, stages, assume_a, dtype):
    a = control_problem(generator, stages).astype(dtype)
    b = hard.gaussian(generator, dtype, len(a), 2)
    assert_as_accurate(lambda: sl.solve(a, b, **assume_a), lambda x: hard.backward_error(a, x, b))


@needs_stacks
@pytest.mark.parametrize("stages", [15, 30, 60])
def test_a_stack_in_which_one_symmetric_item_grows(generator, stages):
    a = np.stack([hard.hermitian(generator, "d", 4 * stages) for _ in range(16)])
    a[11] = control_problem(generator, stages)
    b = hard.gaussian(generator, "d", 16, 4 * stages, 1)
    assert_as_accurate(lambda: sl.solve(a, b), lambda x: hard.backward_error(a, x, b))


@pytest.mark.parametrize(("dtype", "decades"), [("f", 1.5), ("d", 5), ("D", 5)])
def test_a_definite_system_in_mixed_units_is_refined_on_the_device(generator, dtype, decades):
    a = hard.in_mixed_units(generator, hard.definite(generator, dtype, 200), decades)
    b = hard.gaussian(generator, dtype, 200, 3)
    assert stays_on_device(lambda: sl.solve(a, b))
    assert_as_accurate(lambda: sl.solve(a, b), lambda x: hard.backward_error(a, x, b))


@pytest.mark.parametrize("n", [5, 40, 300])
@pytest.mark.parametrize("dtype", "dD")
def test_ordinary_input_is_not_redone(generator, dtype, n):
    b = hard.gaussian(generator, dtype, n, 2)
    for name, a in hard.ordinary_matrices(generator, dtype, n).items():
        assert stays_on_device(lambda: sl.solve(a, b)), name
        assert stays_on_device(lambda: nl.solve(a, b)), name
        assert stays_on_device(lambda: nl.inv(a)), name
        assert n == 5 or stays_on_device(lambda: sl.inv(a)), name


@needs_stacks
@pytest.mark.parametrize("dtype", "dD")
def test_ordinary_stacks_are_not_redone(generator, dtype):
    items = [hard.ordinary_matrices(generator, dtype, 40) for _ in range(100)]
    b = hard.gaussian(generator, dtype, 100, 40, 2)
    for name in items[0]:
        a = np.stack([item[name] for item in items])
        assert stays_on_device(lambda: sl.solve(a, b)), name
        assert stays_on_device(lambda: nl.solve(a, b)), name
        assert stays_on_device(lambda: nl.inv(a)), name


@pytest.mark.parametrize("stages", [20, 60, 110])
def test_a_transposed_solve_factors_the_matrix_itself(generator, stages):
    grows = hard.periodic(stages, generator.uniform(0.25, 0.35)).T.copy()
    graded = hard.gaussian(generator, "d", *grows.shape) * np.logspace(0, -9, len(grows))
    b = hard.gaussian(generator, "d", len(grows), 2)
    for a in (grows, graded):
        assert stays_on_device(lambda: sl.solve(a, b, transposed=True))
        assert_as_accurate(
            lambda: sl.solve(a, b, transposed=True), lambda x: hard.backward_error(a.T, x, b)
        )


def test_an_lu_whose_pivots_grow_gives_the_hosts_own_bits(generator):
    a = hard.periodic(110, generator.uniform(0.25, 0.35))
    for call in (lambda: nl.solve(a, a[0]), lambda: sl.inv(a), lambda: sl.lu_factor(a)[0]):
        assert np.array_equal(on_device(call), call())


@pytest.mark.parametrize("is_stack", [False, pytest.param(True, marks=needs_stacks)])
@pytest.mark.parametrize("order", "CF")
def test_an_inverse_has_its_small_residual_on_the_hosts_side(generator, order, is_stack):
    a = np.array(hard.kernel(60, 1e-9) * generator.uniform(1, 2, 60), order=order)
    a = np.stack(16 * [a]) if is_stack else a
    assert stays_on_device(lambda: sl.inv(a))
    assert_as_accurate(lambda: sl.inv(a), lambda x: hard.residual(x, a))
    assert_as_accurate(lambda: nl.inv(a), lambda x: hard.residual(a, x))


@pytest.mark.parametrize("lower", [False, True])
def test_an_inverse_from_factors_is_as_accurate(generator, lower):
    def from_ldl(a):
        triangle = sl.lapack.dsytri(*sl.lapack.dsytrf(a, lower)[:2], lower)[0]
        triangle = np.tril(triangle if lower else triangle.T)
        return triangle + np.tril(triangle, -1).T

    n = 150
    mixed = hard.in_mixed_units(generator, hard.definite(generator, "d", n), 5)
    for a in (hard.kernel(n, 10 ** generator.uniform(-11, -6)), mixed):
        factor = sl.cholesky(a, lower)
        assert_as_accurate(
            lambda: sl.lapack.dtrtri(factor, lower)[0], lambda x: hard.residual(x, factor)
        )
        assert_as_accurate(
            lambda: sl.lapack.dgetri(*sl.lapack.dgetrf(a)[:2])[0], lambda x: hard.residual(x, a)
        )
        if hasattr(sl.lapack, "dsytri"):
            assert_as_accurate(lambda: from_ldl(a), lambda x: hard.residual(x, a))


@pytest.mark.parametrize("library", [nl, pytest.param(sl, marks=needs_stacks)])
@pytest.mark.parametrize(
    ("dtype", "exponent"), [("D", 530), ("D", -530), ("D", 500), ("d", 900), ("F", 70), ("F", -70)]
)
def test_a_stack_with_one_item_of_extreme_scale(generator, library, dtype, exponent):
    core = np.roll(np.eye(40) + 1e-4 * hard.gaussian(generator, dtype, 20, 40, 40), 1, 1)
    core = (core * (1 if dtype == "d" else 0.6 + 0.8j)).astype(dtype)
    scales = np.where(np.arange(20) == 5, 2.0**exponent, 1).astype(core.real.dtype)[:, None, None]
    assert_as_accurate(lambda: library.inv(core * scales), lambda x: hard.residual(x * scales, core))


@pytest.mark.parametrize("bits", [0, 20, 40, 50, 58, 80])
def test_a_pivoted_qr_beneath_heavy_rows_has_the_hosts_rank(generator, bits):
    a = generator.integers(-3, 4, (130, 80)).astype(float)
    a[:8, :40] = 0
    a[:, 60:] = a[:, 40:60] - np.roll(a[:, 40:60], 1, 1) - a[:, :20]
    a[:8] *= 2.0**bits
    for matrix in (a, np.asfortranarray(a)):
        diagonal = abs(on_device(lambda: sl.qr(matrix, pivoting=True))[1].diagonal())
        assert diagonal[:60].min() > 0.01 > diagonal[60:].max()
    assert bits > 0 or stays_on_device(lambda: sl.qr(a, pivoting=True))


def test_a_pivoted_qr_with_weighted_rows_stays_on_the_device(generator):
    a = hard.gaussian(generator, "d", 200, 50) * generator.permutation(np.logspace(0, 6, 200))[:, None]
    assert stays_on_device(lambda: sl.qr(a, pivoting=True))
    assert np.array_equal(on_device(lambda: sl.qr(a, pivoting=True))[2], sl.qr(a, pivoting=True)[2])


def test_an_exponential_is_as_accurate(generator):
    n = 80
    skew = hard.gaussian(generator, "d", n, n)
    rates = generator.random((n, n))
    units = 2.0 ** generator.integers(-15, 15, n)
    for a in (
        skew - skew.T,
        rates - np.diag(rates.sum(axis=1)),
        -30 * np.eye(n) + skew / 10,
        (np.eye(n) - hard.periodic(n // 2)) * 2,
        skew / 8 * np.outer(units, 1 / units),
    ):
        ours, theirs = on_device(lambda: sl.expm(a)), sl.expm(a)
        assert nl.norm(ours - theirs) <= 100 * n * np.finfo(float).eps * nl.norm(theirs)
    assert stays_on_device(lambda: sl.expm(skew - skew.T))


def patterned_matrices(generator, n):
    shift = np.roll(np.eye(n), 1, 0)
    fourier = np.exp(2j * np.pi * np.outer(*2 * [np.arange(n)]) / n)
    shuffled = generator.permutation(np.eye(n))
    return shift, shift.T, shift - shift.T, shuffled, np.eye(n)[::-1], np.ones((n, n)), fourier


@pytest.mark.parametrize("dtype", "fdFD")
@pytest.mark.parametrize("n", [4, 8, 64, 200])
def test_eig_of_permutations_and_repeated_values_keeps_the_device(dtype, n):
    for pattern in patterned_matrices(np.random.default_rng(n), n):
        a = (1j * pattern if dtype in "FD" else pattern.real).astype(dtype)
        values, vectors = on_device(lambda: sl.eig(a))
        error = nl.norm(a @ vectors - vectors * values, axis=0).max() / nl.norm(a)
        assert error < 100 * np.finfo(dtype).eps
    assert stays_on_device(lambda: a @ (a + 1))


def test_a_tiny_matrix_has_its_eigenvalues_in_the_hosts_order():
    a = sl.fiedler_companion([1.0, -16.0, 86.0, -176.0, 105.0])
    assert np.allclose(on_device(lambda: sl.eigvals(a)), [7, 5, 3, 1])


@pytest.mark.parametrize("dtype", "dD")
def test_qr_has_the_hosts_signs(generator, dtype):
    tall = hard.gaussian(generator, dtype, 70, 40)
    square = tall[:40] + 9 * np.eye(40)
    for a in (tall, tall.T, square, np.triu(square), generator.permutation(np.eye(40, dtype=dtype))):
        for ours, theirs in zip(on_device(lambda: nl.qr(a)), nl.qr(a)):
            np.testing.assert_allclose(ours, theirs, atol=1e-11)
