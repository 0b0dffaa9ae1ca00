"""decompositions.py GROUP FILE: calls LAPACK's decompositions by SciPy, and saves every output.

Whatever LAPACK leaves to the implementation, such as the sign of an eigenvector, is taken out, so
that a run with the drop-in can be compared with one without.
"""

import sys

import numpy as np
from matrices import TYPES, definite, random, times
from scipy.linalg import eig, get_lapack_funcs

COMPLEX_NAMES = {"orgqr": "ungqr", "ormqr": "unmqr"}
SHAPES = ((23, 9), (9, 23))
saved = []


def call(name, a, *arguments, **options):
    if np.iscomplexobj(a):
        name = COMPLEX_NAMES.get(name, name.replace("sy", "he"))
    function = get_lapack_funcs(name, (a,))
    if "mqr" in name:
        return function(*arguments[:2], a, *arguments[2:], **options)
    return function(a, *arguments, **options)


def save(*outputs):
    saved.extend(np.array(output) for output in outputs)


def adjoint_flag(dtype):
    return "C" if np.issubdtype(dtype, np.complexfloating) else "T"


def reflectors(dtype):
    for rows, columns in SHAPES:
        factors, tau, work, info = call("geqrf", random(rows, columns, dtype))
        save(factors[:, :8], tau[:8], info)
        assert work[0].real >= columns
    factors, tau, _, _ = call("geqrf", random(23, 9, dtype))
    wider = np.hstack([factors, np.full((23, 5), np.nan, dtype)])
    save(call("orgqr", factors, tau)[0], call("orgqr", wider, tau)[0])
    for side, c in (("L", random(23, 4, dtype)), ("R", random(4, 23, dtype))):
        for flag in ("N", adjoint_flag(dtype)):
            save(call("ormqr", factors, side, flag, tau, c, 64)[0])


def gelsd(a, b, cutoff):
    *lengths, _ = get_lapack_funcs("gelsd_lwork", (a,))(*a.shape, b.shape[1], cutoff)
    return call("gelsd", a, b, *(int(np.real(length)) for length in lengths), cutoff)


def least_squares(dtype):
    for rows, columns in SHAPES:
        a, b = random(rows, columns, dtype), random(23, 3, dtype)
        for flag in ("N", adjoint_flag(dtype)):
            save(*call("gels", a, b, trans=flag))
        for matrix in (a, times(random(rows, 4, dtype), random(4, columns, dtype))):
            x, values, rank, info = gelsd(matrix, b, 1e-3)
            residual = np.linalg.norm(x[columns:], axis=0) if rank == columns else 0
            save(x[:columns], residual, values, rank, info)


def one_triangle(a, lower):
    """With NaN in the other, and on the diagonal an imaginary part that must be ignored."""
    inside = np.tri(len(a), dtype=bool)
    marked = a + 1j * np.eye(len(a), dtype=a.dtype) if np.iscomplexobj(a) else a
    return np.where(inside if lower else inside.T, marked, np.nan)


def eigenvalues(dtype):
    basis = random(12, 12, dtype)
    whole = basis + basis.conj().T + np.diag(np.arange(-60, 60, 10)).astype(dtype)
    metric = definite(12, dtype)
    for lower in (0, 1):
        a = one_triangle(whole, lower)
        for with_vectors in (0, 1):
            common = {"lower": lower, "compute_v": with_vectors}
            for name in ("syev", "syevd"):
                values, vectors, info = call(name, a, **common)
                save(values, abs(vectors) if with_vectors else 0, info)
            for part in ({}, {"range": "I", "il": 3, "iu": 7}, {"range": "V", "vl": -5, "vu": 35},
                         {"range": "V", "vl": 500, "vu": np.inf}):  # fmt: skip
                values, vectors, count, supports, info = call("syevr", a, **common, **part)
                save(values[:count], abs(vectors[:, :count]), count, info)
                assert part or not with_vectors or all((supports >= 1) & (supports <= 12))
            for form in (1, 2, 3):
                b = np.asfortranarray(one_triangle(metric, lower))
                flags = {"uplo": "UL"[lower], "jobz": "NV"[with_vectors], "overwrite_b": True}
                values, vectors, info = call("sygvd", a, b, itype=form, **flags)
                save(values, abs(vectors) if with_vectors else 0, b, info)


def more_eigenvalues(dtype):
    basis = random(12, 12, dtype)
    whole = basis + basis.conj().T + np.diag(np.arange(-60, 60, 10)).astype(dtype)
    for lower in (0, 1):
        a, metric = one_triangle(whole, lower), one_triangle(definite(12, dtype), lower)
        parts = ({}, {"range": "I", "il": 3, "iu": 7}, {"range": "V", "vl": 500, "vu": 600})
        for part in parts:
            values, vectors, count, failures, info = call("syevx", a, lower=lower, **part)
            save(values[:count], abs(vectors[:, :count]), count, failures[:count], info)
        factor = call("potrf", metric, lower=lower, clean=0)[0]
        for form in (1, 2, 3):
            flags = {"itype": form, "uplo": "UL"[lower]}
            values, vectors, info = call("sygv", a, metric, **flags)
            save(values, abs(vectors), info)
            values, vectors, count, failures, info = call("sygvx", a, metric, **flags, **parts[1])
            save(values[:count], abs(vectors[:, :count]), count, failures[:count], info)
            save(*call("sygst", one_triangle(whole, lower), factor, itype=form, lower=lower))


def general_eigenvalues(dtype):
    basis = random(15, 15, dtype)
    a = basis - basis.conj().T + np.diag(basis.diagonal()) / 8
    values = np.linalg.eigvals(a)
    save(np.sort(values.real) + 1j * np.sort(values.imag))
    values, left, right = eig(a, left=True)
    for vectors, matrix, scalars in ((right, a, values), (left, a.conj().T, values.conj())):
        largest = vectors[abs(vectors).argmax(axis=0), range(15)]
        save(1 + times(matrix, vectors) - vectors * scalars, np.linalg.norm(vectors, axis=0))
        assert not largest.imag.any()


def indefinite(dtype):
    """With so small a diagonal, most pivots are blocks of order 2."""
    basis, b = random(11, 11, dtype), random(11, 3, dtype)
    kinds = [("sy", basis.T)] + [("he", basis.conj().T)] * np.iscomplexobj(basis)
    for kind, mirror in kinds:
        whole = (basis + mirror) * np.where(np.eye(11), 0.01, 1).astype(dtype)
        factor, driver = get_lapack_funcs((f"{kind}trf", f"{kind}sv"), (whole,))
        for lower in (0, 1):
            a = np.where(np.tri(11, dtype=bool), whole, np.nan)
            a = a if lower else (a.conj().T if kind == "he" else a.T)
            factors, pivots, info = factor(a, lower=lower)
            assert pivots.min() < 0
            save(factors, pivots, info, *driver(a, b, lower=lower))


def other_reflectors(dtype):
    for rows, columns in SHAPES:
        a = random(rows, columns, dtype)
        for block in (1, 4, 9):
            factors, triangles, info = get_lapack_funcs("geqrt", (a,))(block, a)
            save(factors[:8, :8], triangles[:, :8], info)
        factors, order, tau, _, info = call("geqp3", a)
        save(factors[:8], order[:9], tau[:8], info)


def singular_values(dtype):
    for shape in (*SHAPES, (9, 9)):
        a = random(*shape, dtype)
        for name in ("gesdd", "gesvd"):
            save(call(name, a, compute_uv=0)[1])
            for full in (0, 1):
                u, values, vh, info = call(name, a, full_matrices=full)
                save(times(u[:, :9] * values, vh[:9]), values, info)
                save(times(u.conj().T, u), times(vh, vh.conj().T))


def bad_input(dtype):
    """LAPACK's own syevr may never return from such input, nor its SVD from an infinity."""
    good = definite(9, dtype)
    for position, value in ((0, np.nan), (4, np.inf), (8, np.nan)):
        a = good.copy()
        a[position, position] = value
        save(*call("geqrf", a)[:2], *call("gels", a, good), *call("syevd", a))
        save(*call("sygvd", good, a))
        if np.isnan(value):
            save(call("gesdd", a)[-1])
        save(*get_lapack_funcs("sysv", (a,))(a, good), *call("geqp3", a)[:3])
    lacking = good.copy()
    lacking[:, 3] = 0
    save(*call("gels", lacking, good), *call("geqrf", lacking)[:2])
    save(*get_lapack_funcs("sysv", (good,))(np.ones_like(good), good))
    save(*call("sygv", good, -good), *call("geev", np.triu(np.ones_like(good))))
    save(*call("sygvd", good, -good), *call("gesdd", 0 * good))


for each_type in TYPES:
    globals()[sys.argv[1]](each_type)
np.savez(sys.argv[2], *saved)
