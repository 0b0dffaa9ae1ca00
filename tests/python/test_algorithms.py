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


def ordinary_matrices(generator, dtype, n):
    constraints = hard.gaussian(generator, dtype, n // 3, n - n // 3)
    saddle = hard.saddle_point(hard.definite(generator, dtype, n - n // 3), constraints)
    return {
        "general": hard.gaussian(generator, dtype, n, n),
        "orthogonal": nl.qr(hard.gaussian(generator, dtype, n, n)).Q,
        "definite": hard.definite(generator, dtype, n),
        "indefinite": hard.hermitian(generator, dtype, n),
        "saddle point": saddle.astype(dtype),
    }


@pytest.mark.parametrize("n", [5, 40, 300])
@pytest.mark.parametrize("dtype", "dD")
def test_ordinary_input_is_not_redone(generator, dtype, n):
    b = hard.gaussian(generator, dtype, n, 2)
    for name, a in ordinary_matrices(generator, dtype, n).items():
        assert stays_on_device(lambda: sl.solve(a, b)), name
        assert stays_on_device(lambda: nl.solve(a, b)), name
        assert stays_on_device(lambda: nl.inv(a)), name
        assert n == 5 or stays_on_device(lambda: sl.inv(a)), name


@needs_stacks
@pytest.mark.parametrize("dtype", "dD")
def test_ordinary_stacks_are_not_redone(generator, dtype):
    items = [ordinary_matrices(generator, dtype, 40) for _ in range(100)]
    b = hard.gaussian(generator, dtype, 100, 40, 2)
    for name in items[0]:
        a = np.stack([item[name] for item in items])
        assert stays_on_device(lambda: sl.solve(a, b)), name
        assert stays_on_device(lambda: nl.solve(a, b)), name
        assert stays_on_device(lambda: nl.inv(a)), name
