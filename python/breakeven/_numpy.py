"""Takes over NumPy's calls at its ufuncs, so that it still checks arguments and wraps results.

Its `linalg` computes in double precision whatever it is given, and asks for that by `signature`.
"""

import functools
import inspect
import sys
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from breakeven import _einsum, _jobs, _native, _stacks
from breakeven._gates import Takeovers, Unfamiliar, fitted, gate, library_behind
from breakeven._jobs import Array, same
from breakeven._native import Job, Vectors

_JobPlan = Callable[..., Job | None]


def _convert(source: Array, target: Array) -> None:
    """They have the same memory order."""
    if source.ndim > 2 and source.flags.c_contiguous:
        source, target = (x.reshape(-1, x.shape[-1]) for x in (source, target))
    if _native.is_matrix(source) and min(source.shape) > 1:
        _native.convert(source, target)
    else:
        target[...] = source


def _widened(plan: _JobPlan, letter: str, *arguments: Any) -> Job | None:
    """Gives `plan` the arrays among its arguments in the type of this letter.

    They are filled only once the device has been chosen, so the plan must not read them. A number,
    even one that is held in an array, is passed as it is.
    """
    given = [x for x in arguments if isinstance(x, np.ndarray) and x.ndim > 0]
    if any(type(array) is not np.ndarray for array in given):
        return None
    wide = [x if x.dtype == letter else np.empty_like(x, letter) for x in given]
    job = plan(*wide, *arguments[len(given) :])
    if job is None:
        return None
    check = job.prepare

    def prepare() -> bool:
        for source, target in zip(given, wide):
            if target is not source:
                _convert(source, target)
        return _jobs.passes(check)

    job.prepare = prepare
    return job


def _for_ufunc(
    single: _JobPlan,
    batched: _JobPlan | None,
    library: "_native.Library",
    *arguments: Any,
    signature: str,
) -> object:
    if all(np.ndim(x) <= 2 for x in arguments):
        return _widened(single, signature[0], *arguments)
    # NumPy's results keep the order of the leading axes.
    if not all(map(_stacks.is_in_order, arguments)):
        return None
    if batched and (job := _widened(batched, signature[0], *arguments)):
        return job
    results = _stacks.item_by_item(
        lambda **items: _widened(single, signature[0], *items.values()),
        {str(place): x for place, x in enumerate(arguments)},
        library,
    )
    return results and (tuple(results) if len(results) > 1 else results[0])


def _solve(a: Array, b: Array) -> Job | None:
    return _jobs.solve(a, b, "C", same) if _jobs.is_system(a, b) else None


def _solve_for_vector(a: Array, b: Array) -> Job | None:
    if b.ndim != 1 or not _jobs.is_system(a, b[:, None]):
        return None
    return _jobs.solve(a, b[:, None], "C", lambda x: x[:, 0].copy())


def _inv(a: Array) -> Job | None:
    return _jobs.invert(a, "C", same) if _jobs.is_square(a) else None


def _sign_and_logarithm(factors: Array, pivots: Array) -> tuple[Any, Any]:
    diagonal = factors.diagonal()
    swaps = np.count_nonzero(pivots != np.arange(1, len(pivots) + 1))
    sign = np.prod(diagonal / np.abs(diagonal))
    return -sign if swaps % 2 else sign, np.sum(np.log(np.abs(diagonal)))


def _slogdet(a: Array) -> Job | None:
    return _jobs.lu(a, "F", _sign_and_logarithm) if _jobs.is_square(a) else None


def _det(a: Array) -> Job | None:
    def finish(factors: Array, pivots: Array) -> object:
        sign, logarithm = _sign_and_logarithm(factors, pivots)
        # Out of range, it is for the original to warn as the program has asked.
        return sign * np.exp(logarithm) if abs(logarithm) < 700 else None

    return _jobs.lu(a, "F", finish) if _jobs.is_square(a) else None


def _cholesky(lower: bool, a: Array) -> Job | None:
    return _jobs.cholesky(a, lower, "C", same) if _jobs.is_square(a) else None


def _eigh(lower: bool, order: _jobs.Order | None, a: Array) -> Job | None:
    return _jobs.eigh(a, lower, order, same) if _jobs.is_square(a) else None


def _eig(order: _jobs.Order | None, a: Array) -> Job | None:
    return _jobs.eig(a, order) if _jobs.is_square(a) else None


def _svd(vectors: Vectors, a: Array) -> Job | None:
    return _jobs.svd(a, vectors, "C", same) if _jobs.are_matrices(a) else None


def _lstsq(a: Array, b: Array, cutoff: float) -> Job | None:
    if not _jobs.are_matrices(a, b) or len(a) != len(b) or not cutoff < 1:
        return None
    if not np.can_cast(np.asarray(cutoff).dtype, float):  # NumPy refuses it.
        return None

    def finish(x: Array, residuals: Array, rank: int, values: Array) -> object:
        return np.ascontiguousarray(x), residuals, np.int32(rank), values

    return _jobs.least_squares(a, b, float(cutoff), finish)


def _qr(a: Array, mode: str = "reduced") -> Job | None:
    """NumPy copies the matrix before its ufuncs and after, so this takes the whole function."""
    vectors = {"reduced": Vectors.thin, "complete": Vectors.full, "r": Vectors.none}.get(mode)
    if vectors is None or not _jobs.are_matrices(a):
        return None

    def finish(q: Array | None, r: Array) -> object:
        r = r.astype(a.dtype, copy=False)
        pair = sys.modules["numpy.linalg._linalg"].QRResult
        return r if q is None else pair(q.astype(a.dtype, copy=False), r)

    letter = "D" if a.dtype.kind == "c" else "d"
    return _widened(lambda wide: _jobs.qr(wide, vectors, ["C"], finish), letter, a)


def _solve_batch(a: Array, b: Array, finish: _jobs.Finish = same) -> Job | None:
    if not _stacks.is_batch(a, b):
        return None
    return _stacks.solve(a, b, np.empty(a.shape[:-2] + b.shape[-2:], a.dtype), "C", finish)


def _solve_batch_for_vector(a: Array, b: Array) -> Job | None:
    return _solve_batch(a, b[:, None], lambda x: x[..., 0].copy()) if b.ndim == 1 else None


def _inv_batch(a: Array) -> Job | None:
    return _stacks.invert(a, "C", same) if _stacks.is_batch(a) else None


def _cholesky_batch(lower: bool, a: Array) -> Job | None:
    return _stacks.cholesky(a, lower, "C") if _stacks.is_batch(a) else None


def _eigh_batch(lower: bool, order: _jobs.Order | None, a: Array) -> Job | None:
    return _stacks.eigh(a, lower, order) if _stacks.is_batch(a) else None


def _both(single: _JobPlan, batched: _JobPlan, *options: object) -> tuple[_JobPlan, _JobPlan]:
    return functools.partial(single, *options), functools.partial(batched, *options)


class _Ufunc(NamedTuple):
    """Its core dimensions, and its plans for one matrix and for a batch."""

    signature: str
    single: _JobPlan
    batched: _JobPlan | None = None


_SQUARE = "(m,m)->(m,m)"
_VALUES = "(m,m)->(m)"
_VECTORS = "(m,m)->(m),(m,m)"

# By the function of numpy.linalg that calls them.
_UFUNCS: dict[str, dict[str, _Ufunc]] = {
    "solve": {
        "solve": _Ufunc("(m,m),(m,n)->(m,n)", _solve, _solve_batch),
        "solve1": _Ufunc("(m,m),(m)->(m)", _solve_for_vector, _solve_batch_for_vector),
    },
    "inv": {"inv": _Ufunc(_SQUARE, _inv, _inv_batch)},
    "det": {"det": _Ufunc("(m,m)->()", _det)},
    "slogdet": {"slogdet": _Ufunc("(m,m)->(),()", _slogdet)},
    "cholesky": {
        "cholesky_lo": _Ufunc(_SQUARE, *_both(_cholesky, _cholesky_batch, True)),
        "cholesky_up": _Ufunc(_SQUARE, *_both(_cholesky, _cholesky_batch, False)),
    },
    "eigh": {
        "eigh_lo": _Ufunc(_VECTORS, *_both(_eigh, _eigh_batch, True, "C")),
        "eigh_up": _Ufunc(_VECTORS, *_both(_eigh, _eigh_batch, False, "C")),
    },
    "eigvalsh": {
        "eigvalsh_lo": _Ufunc(_VALUES, *_both(_eigh, _eigh_batch, True, None)),
        "eigvalsh_up": _Ufunc(_VALUES, *_both(_eigh, _eigh_batch, False, None)),
    },
    "eig": {"eig": _Ufunc(_VECTORS, functools.partial(_eig, "C"))},
    "eigvals": {"eigvals": _Ufunc(_VALUES, functools.partial(_eig, None))},
    "svd": {
        "svd": _Ufunc("(m,n)->(p)", functools.partial(_svd, Vectors.none)),
        "svd_s": _Ufunc("(m,n)->(m,p),(p),(p,n)", functools.partial(_svd, Vectors.thin)),
        "svd_f": _Ufunc("(m,n)->(m,m),(p),(n,n)", functools.partial(_svd, Vectors.full)),
    },
    "lstsq": {"lstsq": _Ufunc("(m,n),(m,nrhs),()->(n,nrhs),(nrhs),(),(p)", _lstsq)},
}

# Each function that comes to a gate, and the name under which it would be left alone.
FUNCTIONS = {
    **{f"numpy.linalg.{name}": f"numpy.linalg.{name}" for name in (*_UFUNCS, "qr")},
    **dict.fromkeys(("numpy.linalg.svdvals", "numpy.linalg.pinv"), "numpy.linalg.svd"),
    **dict.fromkeys(("numpy.matmul", "numpy.linalg.matmul"), "numpy.matmul"),
    "numpy.einsum": "numpy.einsum",
}


def _require_signature(ufunc: np.ufunc, known: str) -> None:
    if (ufunc.signature or "").replace(" ", "") != known:
        raise Unfamiliar(f"the ufunc {ufunc.__name__} has changed to {ufunc.signature}")


def require_familiar() -> None:
    """Every plan needs these, SciPy's too."""
    if not hasattr(np, "vecdot") or "copy" not in inspect.signature(np.reshape).parameters:
        raise Unfamiliar(f"NumPy {np.__version__} lacks functions that came with 2.1")
    _native.prepare_pool()


def take_over(numpy: ModuleType, takeovers: Takeovers) -> None:
    require_familiar()

    def take_over_matmul() -> None:
        _require_signature(numpy.matmul, "(n?,k),(k,m?)->(n?,m?)")
        blas = library_behind(sys.modules["numpy._core._multiarray_umath"], "dgemm")
        _native.take_over_matmul(numpy.matmul, blas)

    def take_over_einsum() -> None:
        module = sys.modules["numpy._core.einsumfunc"]
        blas = library_behind(sys.modules["numpy._core._multiarray_umath"], "dgemm")
        plan = functools.partial(_einsum.plan, module.c_einsum)
        takeovers.attribute(module, "c_einsum", gate(module.c_einsum, plan, blas, (1, ""), 8))

    takeovers.attempt("numpy.matmul", take_over_matmul)
    takeovers.attempt("numpy.einsum", take_over_einsum)
    takeovers.attempt("numpy.linalg", functools.partial(_take_over_linalg, takeovers))


def _take_over_linalg(takeovers: Takeovers) -> None:
    linalg = sys.modules["numpy.linalg._linalg"]
    lapack = library_behind(linalg._umath_linalg, "dgetrf")
    gates = SimpleNamespace(**vars(linalg._umath_linalg))
    takeovers.attribute(linalg, "_umath_linalg", gates)

    def take_over_ufuncs(ufuncs: dict[str, _Ufunc]) -> None:
        for name, known in ufuncs.items():
            _require_signature(getattr(gates, name), known.signature)
        for name, known in ufuncs.items():
            plan = functools.partial(_for_ufunc, known.single, known.batched, lapack)
            setattr(gates, name, gate(getattr(gates, name), plan, lapack))

    def take_over_qr() -> None:
        plan = fitted(_qr, list(inspect.signature(_qr).parameters.values()), linalg.qr)
        # Beneath the dispatch to other array types.
        takeovers.function(linalg.qr.__wrapped__, lambda original: gate(original, plan, lapack))

    for function, ufuncs in _UFUNCS.items():
        takeovers.attempt(f"numpy.linalg.{function}", functools.partial(take_over_ufuncs, ufuncs))
    takeovers.attempt("numpy.linalg.qr", take_over_qr)
