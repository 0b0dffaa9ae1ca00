"""The wheel loads the back end that suits the driver and the libraries. scripts/check-wheel runs it."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

LIBRARIES = {12: os.environ["TEST_CUDA_12"], 13: os.environ["TEST_CUDA_13"]}
# The folders of NVIDIA's wheels for CUDA 12, by the libraries that they hold.
WHEELS = {"cublas": "cublas", "cusolver": "cusolver", "cusparse": "cusparse", "nvJitLink": "nvjitlink"}
# The server that it starts at launch stays for as long as it waits for its input.
PROGRAM = """
import breakeven
breakeven.install()
input()
print(*str(breakeven.report()).split())
"""


def mappings_of_servers(folder):
    mappings = ""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.fsencode(folder / "breakeven") in (process / "cmdline").read_bytes().split(b"\0"):
                mappings += (process / "maps").read_text()
    return mappings


def has_failed(folder):
    return "/libcuda.so.1" in mappings_of_servers(folder) and not any(folder.glob("breakeven/*"))


def start(folder, driver, extras):
    """The modules that a Python program's server loads, and the program's report."""
    for release in extras:
        for name, wheel in WHEELS.items():
            place = folder / "site/nvidia" / (wheel if release == 12 else f"cu{release}") / "lib"
            place.mkdir(parents=True, exist_ok=True)
            for file in Path(LIBRARIES[release]).glob(f"lib{name}*.so.??"):
                (place / file.name).symlink_to(file)
    shutil.copy(os.environ["TEST_MOCK_DRIVER"], folder / "libcuda.so.1")
    settings = {
        "PYTHONPATH": folder / "site",
        "LD_LIBRARY_PATH": folder,
        "MOCK_DRIVER_VERSION": driver,
        "XDG_CACHE_HOME": folder,
        "XDG_RUNTIME_DIR": folder,
        "BREAKEVEN_IDLE_SECONDS": 0,
    }
    with subprocess.Popen(
        [sys.executable, "-c", PROGRAM],
        env={**os.environ, **{name: str(value) for name, value in settings.items()}},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as program:
        # The mock driver fails once all is loaded, and the server then gives up its socket.
        deadline = time.monotonic() + 50
        while time.monotonic() < deadline and not has_failed(folder):
            time.sleep(0.02)
        mappings = mappings_of_servers(folder)
        report, _ = program.communicate("\n")
    assert program.returncode == 0 and "/libcuda.so.1" in mappings, report
    return set(re.findall(r"/(cuda[-\d]*\.so|lib(?:cublas|nvJitLink)\.so\.\d+)", mappings)), report


@pytest.mark.parametrize(
    "driver, extras, module, release",
    [
        (13000, [13], "cuda.so", 13),
        (13000, [12], "cuda-12.so", 12),
        (13000, [12, 13], "cuda.so", 13),
        (12040, [12, 13], "cuda-12.so", 12),
    ],
)
def test_the_newest_release_that_both_support_is_loaded(tmp_path, driver, extras, module, release):
    loaded, report = start(tmp_path, driver, extras)
    assert loaded == {module, f"libcublas.so.{release}", f"libnvJitLink.so.{release}"}, report


def test_an_extra_that_is_too_new_for_the_driver_is_not_loaded(tmp_path):
    loaded, report = start(tmp_path, 12040, [13])
    # The machine may have CUDA 12 itself.
    assert "cuda-12.so" in loaded or "pip install 'breakeven[cu12]'" in report
    assert "libcublas.so.13" not in loaded


def test_a_driver_that_is_too_old_is_named(tmp_path):
    loaded, report = start(tmp_path, 11080, [12, 13])
    assert not loaded and "the driver is for CUDA 11.8, and this build needs 12" in report
