"""Starts in the mode cpu, and multiplies in the mode auto until the profile named is saved."""

import ctypes
import runpy
from pathlib import Path

assert ctypes.CDLL(None).breakeven_set_mode(0) == 0
runpy.run_path(Path(__file__).with_name("until_calibrated.py"))
