"""Libraries that are built on BLAS and LAPACK get right answers from the device."""

import json
import os
from pathlib import Path

import case
from case import BUILD, FORCED, SCRIPTS

HERE = Path(__file__).resolve().parent
BUILT = BUILD.folder / "tests/programs"


class Armadillo(case.Case):
    def test_products_and_decompositions(self):
        routines = "dgemm dsyrk dgetrf dgetrs dpotrf dgeqrf dorgqr dsyevd dgesdd".split()
        self.assert_on_device(self.execute([BUILT / "uses_armadillo"], FORCED), routines)


class Eigen(case.Case):
    def test_eigen_use_lapacke(self):
        outcome = self.execute([BUILT / "uses_eigen_lapacke"], FORCED)
        self.assert_on_device(outcome, ["dgetrf", "dpotrf", "dtrsm", "dsyev"])


class Sklearn(case.Case):
    def test_estimators_find_what_they_find_without_us(self):
        command = [os.environ["BREAKEVEN_TEST_PYTHON"], "-B", HERE / "with_sklearn.py"]
        plain, routed = self.execute(command), self.execute(command, FORCED)
        self.assert_on_device(routed, ["dgelsd", "dsyrk", "dgesdd", "dpotrf", "dpotrs"])
        for found, right in zip(json.loads(routed.out), json.loads(plain.out), strict=True):
            self.assertAlmostEqual(found, right, places=9)


class Jax(case.Case):
    def test_decompositions(self):
        command = [os.environ["BREAKEVEN_JAX_PYTHON"], "-B", HERE / "with_jax.py"]
        outcome = self.execute(command, {**FORCED, "PYTHONPATH": SCRIPTS})
        self.assert_on_device(outcome, "dgetrf dtrsm dpotrf dgeqrf dorgqr dsyevd dgesdd".split())


if __name__ == "__main__":
    case.main()
