"""same_outputs.py close|equal FIRST SECOND: compares the arrays in two files of NumPy's."""

import sys

import numpy as np

first, second = np.load(sys.argv[2]), np.load(sys.argv[3])
assert first.files and first.files == second.files
for name in first.files:
    actual, expected = first[name], second[name]
    if sys.argv[1] == "equal" or not np.issubdtype(expected.dtype, np.inexact):
        np.testing.assert_array_equal(actual, expected, err_msg=name)
    else:
        scale = np.nanmax(abs(expected), initial=0)
        tolerance = 500 * np.finfo(expected.dtype).eps * scale
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, err_msg=name)
