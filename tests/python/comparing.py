"""Problems, and ways to compare a result with the original's."""

import warnings

import breakeven
import numpy as np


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


def rebuilt_eigh(result):
    values, vectors = result
    return values, vectors * values[..., None, :] @ vectors.conj().mT


def sorted_parts(values):
    return np.sort(values.real) + 1j * np.sort(values.imag)


def rebuilt_eig(result):
    values, vectors = result
    whole = vectors * values @ np.linalg.inv(vectors)
    return sorted_parts(values), whole, np.linalg.norm(vectors, axis=0)


def rebuilt_svd(result):
    u, s, vh = result
    count = s.shape[-1]
    whole = u[..., :count] * s[..., None, :] @ vh[..., :count, :]
    return s, whole, u.conj().mT @ u, vh @ vh.conj().mT


def rebuilt_qr(result):
    return result[0] @ result[1], result[0].conj().mT @ result[0], np.abs(result[1])


def on_device(call):
    breakeven.install()
    try:
        with breakeven.mode("gpu"):
            return call()
    finally:
        breakeven.uninstall()


def parts(result):
    return result if isinstance(result, (tuple, list)) else (result,)


def form(result, with_order):
    def is_row_major(x):
        return with_order and np.ndim(x) >= 2 and x.strides[-2] > x.strides[-1]

    return type(result), [
        (type(x), np.shape(x), np.asarray(x).dtype, is_row_major(x)) for x in parts(result)
    ]


def assert_close(ours, theirs, dtype):
    for x, y in zip(parts(ours), parts(theirs), strict=True):
        x, y = np.asarray(x, complex), np.asarray(y, complex)
        scale = np.abs(np.nan_to_num(y)).max(initial=0)
        np.testing.assert_allclose(x, y, rtol=0, atol=500 * np.finfo(dtype).eps * scale)


def assert_as_resizable(ours, theirs):
    for x, y in zip(parts(ours), parts(theirs)):
        assert not isinstance(y, np.ndarray) or x.flags.owndata >= y.flags.owndata


def gpu_calls(call):
    before = breakeven.summary()
    result = on_device(call)
    routines = (breakeven.summary() - before).routines
    return result, {name[1:]: x["gpu_calls"] for name, x in routines.items()}


def outcome(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call()
        except Exception as error:
            result = type(error), str(error)
    # One library may use what another has deprecated, which is nothing to the program.
    caught = [w for w in caught if w.category is not DeprecationWarning or "scipy" not in w.filename]
    return result, [(w.category, str(w.message), w.filename, w.lineno) for w in caught]


def spoiled(array, place, value):
    array = array.copy()
    array[place] = value
    return array


def assert_same_outcome(call, names):
    code = compile(call, "program", "eval")
    theirs, their_warnings = outcome(lambda: eval(code, names))
    ours, our_warnings = on_device(lambda: outcome(lambda: eval(code, names)))
    assert our_warnings == their_warnings
    if isinstance(theirs, np.ndarray):
        # The drop-in may have run the original's own calls on the device.
        assert_close(ours, theirs, "d")
    else:
        np.testing.assert_equal(ours, theirs)
