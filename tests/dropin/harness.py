"""Runs programs with and without the drop-in, each in a clean environment, and reads the trace."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

SKIPPED = 77  # The tests' SKIP_RETURN_CODE.
# Set by tests/support/keeps-device. A test that means to retire the device sets it to None.
RETIREMENTS = "BREAKEVEN_INTERNAL_RETIREMENTS"

PRODUCTS = ("gemm", "symm", "syrk", "syr2k", "trmm", "trsm")
HERMITIAN_PRODUCTS = ("hemm", "herk", "her2k")
SOLVERS = ("gesv", "getrf", "getrs", "getri", "posv", "potrf", "potrs", "potri", "trtrs")
FACTORIZATIONS = ("trtri", "geqrf", "orgqr", "ormqr", "gels", "gelsd", "geqrt", "geqp3")
SPECTRA = "syev syevd syevr syevx sygv sygvd sygvx sygst geev geevx gesdd gesvd".split()
INDEFINITE = ("sytrf", "sytrs", "sysv", "sytri")
# Only recent releases of cuSOLVER have these.
NEW_KERNELS = ("hetrf", "hesv")
HERMITIAN_INDEFINITE = (*NEW_KERNELS, "hetrs", "hetri")
LINPACK = ("dqrls", "dqrdc2")

# Tiles and chunks so small that a matrix of order 65 takes several of each.
TINY = {"BREAKEVEN_TILE": "24", "BREAKEVEN_CHUNK": "4K"}


def products(letter):
    """The level-3 routines of one scalar type."""
    return [letter + name for name in PRODUCTS + (HERMITIAN_PRODUCTS if letter in "cz" else ())]


def vector_products(letter):
    """The level-2 routines of one scalar type."""
    return in_type(letter, ("gemv", "symv", "trmv", "trsv"))


def in_type(letter, names):
    """LAPACK routines of one scalar type, given their names for a real one."""
    prefixes = {"or": "un", "sy": "he"} if letter in "cz" else {}
    return [letter + prefixes.get(name[:2], name[:2]) + name[2:] for name in names]


def linear_solvers(letter):
    """Those of solvers() that find no spectrum."""
    indefinite = INDEFINITE + (HERMITIAN_INDEFINITE if letter in "cz" else ())
    return in_type(letter, SOLVERS + FACTORIZATIONS) + [letter + name for name in indefinite]


def solvers(letter):
    """Every LAPACK routine that is routed."""
    return linear_solvers(letter) + in_type(letter, SPECTRA)


def lacks_kernel(call):
    """Whether a traced call stayed on the host because this cuSOLVER has no such routine."""
    return call["op"][1:] in NEW_KERNELS and call["reason"] == "too_large"


def environment(folder, settings):
    """This process's environment, without the developer's own settings, cache or server."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name == RETIREMENTS or not name.startswith("BREAKEVEN_")
    }
    places = {"XDG_CACHE_HOME": Path(folder) / "cache", "XDG_RUNTIME_DIR": Path(folder).resolve()}
    merged = {**inherited, **places, **settings}
    return {name: str(value) for name, value in merged.items() if value is not None}


@dataclass
class Outcome:
    code: int
    out: str
    err: str
    trace: list

    def sides(self):
        """How many calls each (routine, side) has."""
        return Counter((call["op"], call["side"]) for call in self.trace)

    def on_device(self):
        return {call["op"] for call in self.trace if call["side"] == "gpu"}


def run(command, folder, settings, stdin="", timeout=500):
    """Runs a command in `folder`, with a fresh trace unless `settings` say otherwise."""
    with tempfile.NamedTemporaryFile("r", dir=folder, suffix=".trace") as trace:
        done = subprocess.run(
            [str(word) for word in command],
            cwd=folder,
            env=environment(folder, {"BREAKEVEN_TRACE": trace.name, **settings}),
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
        )
        return Outcome(done.returncode, done.stdout, done.stderr, [json.loads(t) for t in trace])


@dataclass
class Build:
    """A build folder, and the device to test it on: "simulated" or "cuda"."""

    folder: Path
    device: str = "simulated"
    # A sanitizer's runtime, which must be the first library in a process.
    runtime: str = ""

    @property
    def command(self):
        return self.folder / "bin/breakeven"

    @property
    def dropin(self):
        return self.folder / "lib/libbreakeven_blas.so"

    @property
    def backend(self):
        """The setting that selects the device."""
        simulated = self.folder / "tests/simulated.so"
        return {"BREAKEVEN_BACKEND": simulated} if self.device == "simulated" else {}

    @property
    def preloaded(self):
        """The settings that add the drop-in, and leave the choice of side to it."""
        return {**self.backend, "LD_PRELOAD": f"{self.runtime} {self.dropin}".strip()}

    @property
    def forced(self):
        """The settings that send every call to the device, in many pieces."""
        return {**self.preloaded, **TINY, "BREAKEVEN_MODE": "gpu"}

    def exit_unless_device_works(self):
        """Skips the whole test where there is no GPU, or fails it if one is required."""
        with tempfile.TemporaryDirectory() as folder:
            settings = {**self.backend, "BREAKEVEN_CALIBRATE": "never"}
            report = run([self.command, "report", "--require-gpu"], folder, settings)
        if report.code != 0:
            print(report.err, end="")
            required = os.environ.get("BREAKEVEN_TEST_REQUIRE_GPU") == "1"
            sys.exit(1 if required or self.device == "simulated" else SKIPPED)
