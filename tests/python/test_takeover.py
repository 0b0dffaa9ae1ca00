"""Each function that is taken over, against the original."""

import pickle
import warnings

import breakeven
import numpy as np
import pytest
import scipy.linalg as sl
from breakeven import _jobs, _native, _scipy

nl = np.linalg
N = 37


def random(dtype, *shape):
    parts = np.random.default_rng(shape).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def laid_out(array, layout):
    if layout in "CF":
        return np.array(array, order=layout)
    room = np.full([2 * size + 1 for size in array.shape], np.nan, array.dtype)
    view = room[(slice(1, None, 2),) * array.ndim]
    view[...] = array
    return view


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


def rebuilt_eigh(result):
    return result[0], result[1] * result[0] @ result[1].conj().T


def rebuilt_svd(result):
    u, s, vh = result
    return s, u[:, : len(s)] * s @ vh[: len(s)], u.conj().T @ u, vh @ vh.conj().T


def rebuilt_qr(result):
    return result[0] @ result[1], result[0].conj().T @ result[0], np.abs(result[1])


def numpy_qr(p, matrix, mode):
    """In single precision it is left to NumPy's own code."""
    return nl.qr(getattr(p, matrix).astype(np.result_type(p.a, float), copy=False), mode)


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
    "nl.svd(p.tall)": rebuilt_svd,
    "nl.svd(p.wide, full_matrices=False)": rebuilt_svd,
    "nl.svd(p.tall, compute_uv=False)": None,
    "nl.pinv(p.tall)": None,
    "nl.lstsq(p.tall, p.y)": None,
    "nl.lstsq(p.wide, p.v)": None,
    "nl.lstsq(p.flat, p.w, rcond=1e-4)": None,
    "numpy_qr(p, 'tall', 'reduced')": rebuilt_qr,
    "numpy_qr(p, 'tall', 'complete')": rebuilt_qr,
    "numpy_qr(p, 'wide', 'r')": np.abs,
    "sl.solve(p.a, p.b)": None,
    "sl.solve(p.a, p.v, assume_a='gen')": None,
    "sl.solve(p.a.real, p.b.real, transposed=True)": None,
    "sl.solve(p.up, p.b, assume_a='pos')": None,
    "sl.solve(p.low, p.b, lower=True, assume_a='pos')": None,
    "sl.inv(p.a)": None,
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
    "sl.eigh(p.low)": rebuilt_eigh,
    "sl.eigh(p.up, lower=False, eigvals_only=True)": None,
    "sl.svd(p.wide)": rebuilt_svd,
    "sl.svd(p.tall, full_matrices=False)": rebuilt_svd,
    "sl.svd(p.tall, compute_uv=False)": None,
    "sl.lstsq(p.tall, p.y)": None,
    "sl.lstsq(p.tall, p.w)": None,
    "sl.lstsq(p.wide, p.b)": None,
    "sl.lstsq(p.flat, p.w, cond=1e-4)": None,
}


@pytest.fixture(autouse=True)
def turned_off():
    yield
    breakeven.uninstall()


@pytest.fixture
def finished(monkeypatch):
    """The results of the jobs that the device has run."""
    results = []

    def job(routine, finish, *operands, **named):
        def note(rank):
            results.append(finish(rank))
            return results[-1]

        return _native.Job(routine, note, *operands, **named)

    for module in (_jobs, _scipy):
        monkeypatch.setattr(module, "Job", job)
    return results


def on_device(call):
    breakeven.install()
    try:
        with breakeven.mode("gpu"):
            return call()
    finally:
        breakeven.uninstall()


def parts(result):
    return result if isinstance(result, tuple) else (result,)


def form(result, with_order):
    def is_row_major(x):
        return with_order and np.ndim(x) == 2 and x.strides[0] > x.strides[1]

    return type(result), [
        (type(x), np.shape(x), np.asarray(x).dtype, is_row_major(x)) for x in parts(result)
    ]


def assert_close(ours, theirs, dtype):
    for x, y in zip(parts(ours), parts(theirs), strict=True):
        x, y = np.asarray(x, complex), np.asarray(y, complex)
        scale = np.abs(np.nan_to_num(y)).max(initial=0)
        np.testing.assert_allclose(x, y, rtol=0, atol=500 * np.finfo(dtype).eps * scale)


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


def gpu_calls(call):
    before = breakeven.summary()
    result = on_device(call)
    routines = (breakeven.summary() - before).routines
    return result, {name[1:]: x["gpu_calls"] for name, x in routines.items()}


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


def outcome(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call()
        except Exception as error:
            result = type(error), str(error)
    return result, [(w.category, str(w.message), w.filename, w.lineno) for w in caught]


def spoiled(array, place, value):
    array = array.copy()
    array[place] = value
    return array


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
        "sl.qr(spoiled(p.a, (3, 4), np.nan))",
        "sl.svd(spoiled(p.a, (3, 4), np.inf))",
        "sl.lstsq(p.tall, spoiled(p.y, 3, np.nan))",
    ],
)
def test_bad_input_ends_as_it_does_without_us(call):
    code, names = compile(call, "program", "eval"), {"p": Problem("d", "C")}
    theirs, their_warnings = outcome(lambda: eval(code, globals(), names))
    ours, our_warnings = on_device(lambda: outcome(lambda: eval(code, globals(), names)))
    assert our_warnings == their_warnings
    if isinstance(theirs, np.ndarray):
        # The drop-in may have run the original's own calls on the device.
        assert_close(ours, theirs, "d")
    else:
        np.testing.assert_equal(ours, theirs)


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


def test_a_function_keeps_its_name_and_help_and_can_be_pickled():
    original = sl.solve
    breakeven.install()
    assert sl.solve is not original
    assert (sl.solve.__name__, sl.solve.__doc__) == (original.__name__, original.__doc__)
    assert pickle.loads(pickle.dumps(sl.solve)) is sl.solve
    breakeven.uninstall()
    assert sl.solve is original
