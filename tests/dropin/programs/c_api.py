"""Steers both wheels' BLAS libraries through ctypes, and prints what it saw as JSON."""

import ctypes
import json

AUTO, CPU, GPU = range(3)
TEXT, JSON = range(2)

dropin = ctypes.CDLL(None)


def fetch(function, *arguments):
    buffer = ctypes.create_string_buffer(1 << 20)
    assert 0 <= function(*arguments, buffer, ctypes.c_size_t(len(buffer))) < len(buffer)
    return buffer.value.decode()


def report():
    return json.loads(fetch(dropin.breakeven_get_report, JSON))


seen = {"no_blas": report(), "no_blas_text": fetch(dropin.breakeven_get_report, TEXT)}

import numpy as np  # noqa: E402
import scipy.linalg  # noqa: E402

seen["loaded"] = report()
a = np.random.default_rng(1).random((300, 300))
assert dropin.breakeven_reset_statistics() == 0
for mode in (CPU, GPU, CPU):
    assert dropin.breakeven_set_mode(mode) == 0
    assert np.allclose(a @ a, np.einsum("ik,kj", a, a))
    scipy.linalg.lu_factor(a)
seen["called"] = report()
seen["statistics"] = json.loads(fetch(dropin.breakeven_get_statistics_json))
print(json.dumps(seen))
