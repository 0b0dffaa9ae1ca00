"""Runs NumPy's and SciPy's linear algebra on whichever of the CPU and GPU finishes first."""

import os

from breakeven import _native
from breakeven._inspection import Report, Summary, report, summary
from breakeven._installation import install, mode, uninstall
from breakeven._notebook import load_ipython_extension, unload_ipython_extension

__all__ = [
    "Report",
    "Summary",
    "install",
    "load_ipython_extension",
    "mode",
    "report",
    "summary",
    "uninstall",
    "unload_ipython_extension",
]
__version__ = _native.version

_native.set_library_folder(os.fsencode(os.path.abspath(os.path.join(__path__[0], "lib"))))
