"""mkl_names.py LIBRARY NAME...: calls each of MKL's names through LIBRARY's `address_of_NAME`.

Each result must be that of the plain name, found by dlsym, which the drop-in does not see.
"""

import ctypes
import math
import sys

from documented_arguments import Call

ORDER = 30
library = ctypes.CDLL(sys.argv[1])

for name in sys.argv[2:]:
    routine = name.lower().removesuffix("_64")
    plain, named = Call(routine, ORDER, False), Call(routine, ORDER, name.endswith("_64"))
    plain.run_plainly(library[routine + "_"])
    address = ctypes.c_void_p.in_dll(library, f"address_of_{name}").value
    named.run_plainly(ctypes.CFUNCTYPE(None)(address))
    for found, right in zip(named.results(), plain.results(), strict=True):
        assert math.isclose(found, right, rel_tol=1e-3, abs_tol=2e-3), (name, found, right)
