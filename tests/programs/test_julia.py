"""Julia, unchanged under `breakeven run`."""

import os
from pathlib import Path

import case
from case import BUILD, FORCED

SCRIPT = Path(__file__).resolve().parent / "linear_algebra.jl"
JULIA = [os.environ["BREAKEVEN_JULIA"], "--startup-file=no", "-O0", SCRIPT]

# Each operation of the script, and routines that it must run on the device.
ON_DEVICE = {
    "*": ["dgemm"],
    "complex *": ["zgemm"],
    "\\": ["dgetrf", "dgetrs"],
    "bunchkaufman \\": ["dsytrf", "dsytrs"],
    "tall \\": ["dgeqp3", "dormqr", "dtrtrs"],
    "cholesky": ["dpotrf"],
    "qr": ["dgeqrt"],
    "symmetric eigen": ["dsyevr"],
    "eigen": ["dgeevx"],
    "svd": ["dgesdd"],
    "* after lbt_forward": ["dgemm"],
    "* after a linked library": ["dgemm"],
}


def lines_of(outcome):
    """Each operation's name, the length of the trace after it, and the hash of its result."""
    split = (line.split(": ") for line in outcome.out.splitlines())
    return [(name, *map(int, numbers.split())) for name, numbers in split]


class Julia(case.Case):
    def julia(self, launcher, settings):
        return self.execute(
            [*launcher, *JULIA], {**settings, "JULIA_DEPOT_PATH": f"{self.folder}:"}
        )

    def test_its_operations_are_right_and_run_on_the_device(self):
        outcome = self.julia([BUILD.command, "run", "--"], {**FORCED, "LD_PRELOAD": None})
        self.assert_on_device(outcome, [], redone=["dgetrf"])
        missing, begin = {}, 0
        for name, end, _ in lines_of(outcome):
            missing[name] = set(ON_DEVICE[name]) - {call["op"] for call in outcome.trace[begin:end]}
            begin = end
        self.assertEqual(missing, {name: set() for name in ON_DEVICE})

    def test_with_no_gpu_it_has_the_same_library_and_the_same_bits(self):
        plain = self.julia([], {})
        routed = self.julia([BUILD.command, "run", "--"], {"BREAKEVEN_DEVICES": "none"})
        self.assertEqual(routed.err, plain.err)
        self.assertEqual(*([bits for *_, bits in lines_of(run)] for run in (routed, plain)))
        self.assertIn(("dgemm", "cpu"), routed.sides())


if __name__ == "__main__":
    case.main()
