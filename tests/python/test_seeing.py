"""explain(), and what a notebook shows."""

import html

import breakeven
import numpy as np
import pytest
import scipy.linalg as sl
from comparing import on_device, random

A = random("d", 9, 9)


@pytest.mark.parametrize(
    ("function", "arguments", "routine"),
    [
        (np.matmul, (A, A), "dgemm"),
        (np.matmul, (A.T, A), "dsyrk"),
        (np.linalg.solve, (A, A[0]), "dgesv"),
        (np.linalg.pinv, (A.astype(complex),), "zgesdd"),
        (np.linalg.inv, (np.stack(20 * [A]),), "dinvert_batched"),
        (np.linalg.svd, (np.stack(2 * [A]),), "dgesdd"),
    ],
)
def test_explain_names_the_routine_and_side_and_runs_nothing(function, arguments, routine):
    before = breakeven.summary()
    found = on_device(lambda: breakeven.explain(function, *arguments))
    assert found[:3] == (routine, "gpu", "forced")
    assert f"as {routine}, would run on the gpu" in repr(found)
    assert (breakeven.summary() - before).routines == {}


def test_explain_predicts_both_sides_of_a_large_call():
    breakeven.install()
    a = np.empty((6000, 6000))
    found = breakeven.explain(sl.cholesky, a, lower=True)
    assert found.routine == "dpotrf" and found.cpu_seconds > 0 and found.gpu_seconds > 0
    with breakeven.mode("cpu"):
        assert breakeven.explain(sl.cholesky, a)[1:3] == ("cpu", "forced")


def test_explain_says_when_a_call_is_not_taken_over_or_cannot_be_explained():
    with pytest.raises(RuntimeError, match="install"):
        breakeven.explain(np.linalg.inv, A)
    breakeven.install()
    assert breakeven.explain(np.linalg.inv, A).reason == "not_taken_over"
    assert breakeven.explain(np.matmul, A, A).reason == "not_taken_over"
    with pytest.raises(TypeError, match="'dot' is not one of"):
        breakeven.explain(np.dot, A, A)
    with pytest.raises(TypeError, match="'ndarray' is not one of"):
        breakeven.explain(A, A)
    with pytest.raises(TypeError, match="plain NumPy arrays, not list"):
        breakeven.explain(np.linalg.inv, A.tolist())
    with pytest.raises(np.linalg.LinAlgError, match="square"):
        breakeven.explain(np.linalg.inv, A[1:])
    np.testing.assert_allclose(A @ np.linalg.inv(A), np.eye(9), atol=1e-12)


def test_the_report_shows_as_the_page():
    on_device(lambda: A @ A)
    frame = breakeven.report()._repr_html_()
    page = html.unescape(frame.split('srcdoc="')[1].split('"')[0])
    assert page.startswith("<!DOCTYPE html>") and page.endswith("</html>\n")
    assert "OpenBLAS" in page


def test_the_summary_shows_as_a_table_in_which_names_stay_text():
    fields = {
        "cpu_calls": 2,
        "cpu_seconds": 1,
        "gpu_calls": 3,
        "gpu_seconds": 4,
        "saved_seconds": 5,
    }
    shown = breakeven.Summary({"<b>": fields}, {"a&b": 1})._repr_html_()
    assert "<td>&lt;b&gt;</td><td>2</td><td>1.000</td><td>3</td><td>4.000</td>" in shown
    assert "width:8.00rem" in shown and "a&amp;b 1.000 s" in shown
