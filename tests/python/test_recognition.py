"""Which functions the package takes over, and that they stay the objects that they were."""

import functools
import inspect
import pickle
import pydoc

import breakeven
import numpy as np
import pytest
import scipy.linalg as sl
from breakeven import _scipy
from comparing import gpu_calls, random
from running import WORKS_ROUTINES

PLACES = [(np.linalg, "qr"), *((sl, name) for name in _scipy._PLANS | _scipy._ITERATED_PLANS)]


def looks(function):
    return (
        type(function),
        inspect.signature(function),
        inspect.getfullargspec(inspect.unwrap(function)),
        inspect.getsource(function),
        pydoc.render_doc(function),
    )


@pytest.mark.parametrize(("module", "name"), PLACES, ids=lambda x: getattr(x, "__name__", x))
def test_a_function_stays_the_same_object_and_looks_the_same(module, name):
    function = getattr(module, name)
    before, attributes = looks(function), dict(vars(function))
    breakeven.install()
    assert getattr(module, name) is function and looks(function) == before
    assert pickle.loads(pickle.dumps(function)) is function
    breakeven.uninstall()
    assert getattr(module, name) is function and vars(function) == attributes


def test_a_reference_from_before_the_installation_is_taken_over():
    solver, a = functools.partial(sl.solve, assume_a="gen"), random("d", 9, 9)
    assert gpu_calls(lambda: pickle.loads(pickle.dumps(solver))(a, a))[1] == {"gesv": 1}


def test_all_of_the_installed_releases_is_understood():
    breakeven.install()
    assert breakeven.report().left_alone == {}


def test_a_releases_number_does_not_matter(python):
    program = """
        import breakeven, numpy, scipy.linalg
        numpy.__version__ = scipy.__version__ = "99.0.0"
        breakeven.install()
        work()
    """
    python(python.script(program))
    assert python.on_device() == WORKS_ROUTINES


def test_a_default_that_has_changed_is_followed(monkeypatch):
    svd, a = inspect.unwrap(sl.svd), random("d", 30, 9)
    monkeypatch.setattr(svd, "__defaults__", (False, *svd.__defaults__[1:]))
    (u, _, _), calls = gpu_calls(lambda: sl.svd(a))
    assert u.shape == sl.svd(a)[0].shape == (30, 9) and calls == {"gesdd": 1}
    assert gpu_calls(lambda: sl.svd(a, True))[0][0].shape == (30, 30)


@pytest.mark.parametrize(
    ("change", "function", "named"),
    [
        ("sl.svd.__defaults__ = sl.svd.__defaults__[1:]", "sl.svd", "scipy.linalg.svd"),
        ("sl.inv = functools.wraps(sl.inv)(lambda a: a)", "sl.inv", "scipy.linalg.inv"),
        ("ufuncs.svd_s = ufuncs.svd_f", "np.linalg.pinv", "numpy.linalg.svd"),
        ("del ufuncs.eig", "np.linalg.eig", "numpy.linalg.eig"),
        ("del np.vecdot", "sl.inv", "scipy.linalg"),
    ],
)
def test_what_has_changed_is_left_alone_and_named(python, change, function, named):
    program = f"""
        import breakeven, functools, numpy as np, scipy.linalg as sl
        from numpy.linalg import _umath_linalg as ufuncs
        if hasattr(sl.svd, "__wrapped__"):
            sl.svd = sl.svd.__wrapped__
        breakeven.uninstall()
        {change}
        breakeven.install()
        work()
        for shown in breakeven.report(), breakeven.summary(), breakeven.explain({function}, np.eye(3)):
            assert "{named} is not taken over" in repr(shown), shown
    """
    summary = python("-m", "breakeven", "--summary", python.script(program)).stderr
    assert summary.count(f"breakeven: {named} is not taken over") == 1
    assert python.on_device() == WORKS_ROUTINES or change == "del np.vecdot"
