"""A product raises the floating-point errors that NumPy's own would."""

import numpy as np
import pytest
from comparing import assert_same_outcome, gpu_calls, laid_out, on_device, random

CALLS = ["a @ b", "np.dot(a, b)", "a.T @ a", "np.stack(20 * [a]) @ np.stack(20 * [b])"]


def operands(kind, dtype, layout):
    limits = np.finfo(dtype)
    a, b = {
        "over": (limits.max**0.6, limits.max**0.6),
        "invalid": (0, np.inf),
        "under": (limits.tiny**0.7, limits.tiny**0.7),
    }[kind]
    a, b = (np.full((30, 30), value, dtype) for value in (a, b))
    if kind == "invalid":
        a[0, 0] = np.inf
    return {"np": np, "a": laid_out(a, layout), "b": laid_out(b, layout)}


@pytest.mark.parametrize("layout", ["C", "strided"])
@pytest.mark.parametrize("dtype", "fdD")
@pytest.mark.parametrize("kind", ["over", "invalid", "under"])
@pytest.mark.parametrize("call", CALLS)
def test_errstate_sees_what_the_host_would_raise(call, kind, dtype, layout):
    names = operands(kind, dtype, layout)

    def raises():
        try:
            with np.errstate(all="ignore", **{kind: "raise"}):
                eval(call, names)
        except FloatingPointError:
            return True
        return False

    # In older releases, `dot` looks at no flags.
    assert on_device(raises) == raises() and (raises() or "dot" in call)


def test_an_overflow_warns_about_the_programs_line():
    assert_same_outcome("np.isinf(a @ b).all()", operands("over", "d", "C"))


@pytest.mark.parametrize("call", CALLS)
def test_ordinary_products_and_exact_zeros_raise_nothing(call):
    names = {"np": np, "a": np.triu(random("d", 30, 30), 9), "b": np.triu(random("d", 30, 30))}
    with np.errstate(all="raise"):
        assert list(gpu_calls(lambda: eval(call, names))[1].values()) == [1]
