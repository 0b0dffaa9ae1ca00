"""NumPy's and SciPy's own tests of `linalg`, from their wheels, with every call on the device.

CUDA runs them all. The simulated device runs the quicker ones, of the routines that we route.
Given the folder of the Python package, they run under that in place of the preloaded drop-in.
So do scikit-learn's tests of the models that rest on linear algebra.
"""

import json
import os
import xml.etree.ElementTree
from collections import Counter
from pathlib import Path

import case
import harness
from case import AUTOMATIC, BUILD

PYTEST = [os.environ["BREAKEVEN_TEST_PYTHON"], "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
IS_WHOLE = BUILD.device == "cuda"
# They share one server, so their calls overlap on the card.
WORKERS = 7 if IS_WHOLE else 2
TIMEOUT_SECONDS = 1500
TURNED_ON = AUTOMATIC
if "BREAKEVEN_TEST_SITE" in os.environ:
    TURNED_ON = {
        **BUILD.backend,
        "PYTHONPATH": Path(__file__).resolve().parents[1] / "python/site",
        "TEST_SITE": os.environ["BREAKEVEN_TEST_SITE"],
        "BREAKEVEN_INTERNAL_PYTHON": 1,
    }


def function_of(test):
    """Its name without its parameters."""
    return test[1].split("[")[0]


class Suite(case.Case):
    def outcomes(self, arguments, settings):
        """Whether each test that ran passed."""
        command = [*PYTEST, f"-n{WORKERS}", "--junit-xml=results.xml", "--pyargs", *arguments]
        command += [] if IS_WHOLE else ["-m", "not slow"]
        settings = {"OPENBLAS_NUM_THREADS": 1, "OMP_NUM_THREADS": 1, **settings}
        outcome = harness.run(command, self.folder, settings, timeout=TIMEOUT_SECONDS)
        self.assertIn(outcome.code, (0, 1), outcome.out[-2000:] + outcome.err)
        tests = xml.etree.ElementTree.parse(self.folder / "results.xml").iter("testcase")
        return {
            (test.get("classname"), test.get("name")): not {"failure", "error"} & tags
            for test in tests
            if "skipped" not in (tags := {child.tag for child in test})
        }

    def check(self, modules, routines, excused=(), share=0.9):
        settings = {**TURNED_ON, "BREAKEVEN_MODE": "gpu", "BREAKEVEN_TRACE": "calls.%p"}
        routed = self.outcomes(modules, settings)
        failed = {test for test, passed in routed.items() if not passed}
        if failed:
            names = " or ".join(set(map(function_of, failed)))
            plain = self.outcomes([*modules, "-k", names], {})
            ours = {test for test in failed if plain.get(test, True)}
            self.assertEqual({test for test in ours if function_of(test) not in excused}, set())

        on_device, reasons, faults = Counter(), Counter(), []
        for trace in self.folder.glob("calls.*"):
            for call in map(json.loads, trace.read_text().splitlines()):
                if harness.lacks_kernel(call):
                    continue
                on_device[call["op"]] += call["side"] == "gpu"
                reason = call.get("redo", call["reason"])
                reasons[reason] += 1
                if reason in ("device_failure", "no_device"):
                    faults.append(call)
        print(f"{len(routed) - len(failed)} passed; failed: {Counter(map(function_of, failed))}")
        print(f"{on_device.total()} calls on the device; {dict(reasons)}")
        print(f"by routine: {dict(on_device)}")
        solvers = [name for t in "dz" for name in harness.solvers(t)] if IS_WHOLE else []
        expected = {*routines, *(name for name in solvers if name in on_device)}
        self.assertEqual([name for name in expected if on_device[name] == 0], [])
        self.assertGreater(on_device.total(), share * (reasons.total() - reasons["trivial"]))
        self.assertEqual(len(faults), 0, f"the first of them: {faults[:10]}")


class Numpy(Suite):
    def test_linalg(self):
        names = "gemm gesv getrf potrf geqrf orgqr gelsd syevd gesdd".split()
        self.check(["numpy.linalg"], [name for t in "dz" for name in harness.in_type(t, names)])


class Scipy(Suite):
    def test_linalg(self):
        part = [f"scipy.linalg.tests.test_{name}" for name in ("decomp", "decomp_cholesky")]
        names = "gemm potrf potrs geqrf orgqr ormqr syevr sygvd gesdd gesvd".split()
        if IS_WHOLE:
            # What `solve` and `inv` call varies by release, so check() asks only that it be served.
            names += "getrf getrs trsm gels gelsd syev syevd".split()
        routines = [name for t in "dz" for name in harness.in_type(t, names)]
        # They expect a routine to spoil an input whose contents LAPACK leaves unspecified.
        excused = ["test_overwrite", "test_overwrite_reg"]
        self.check(["scipy.linalg"] if IS_WHOLE else part, routines, excused)


class Iterative(Suite):
    def test_scipys_solvers(self):
        names = ("iterative", "gcrotmk", "lgmres", "lsmr", "lsqr", "minres")
        chosen = names if IS_WHOLE else ("lsmr", "lsqr", "minres")
        self.check([f"scipy.sparse.linalg._isolve.tests.test_{name}" for name in chosen], ["dgemv"])


class Functions(Suite):
    def test_scipys_functions_equations_and_distances(self):
        names = "sqrtm logm polar sylvester lyapunov _are pdist cdist".split()
        parts = ("matfuncs", "solvers", "decomp_polar", "batch")
        modules = [f"scipy.linalg.tests.test_{part}" for part in parts]
        modules += ["scipy.spatial.tests.test_distance", "-k", " or ".join(names)]
        routines = "sqrtm logm polar sylvester lyapunov riccati discrete_riccati"
        # Many cases are singular or unstable, as all the discrete Lyapunov ones are, and so go back.
        self.check(modules, [f"d{name}" for name in (*routines.split(), "distances")], share=0.5)


class Sklearn(Suite):
    def test_models(self):
        parts = ("linear_model", "gaussian_process", "decomposition")
        routines = "dgemm dsyrk dpotrf dtrtrs dgesdd dgelsd".split()
        self.check([f"sklearn.{part}" for part in parts], routines)


if __name__ == "__main__":
    case.main()
