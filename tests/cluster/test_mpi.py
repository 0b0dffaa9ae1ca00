"""Real programs on two ranks under Open MPI."""

import json
import os
import shutil
from pathlib import Path

import case
from case import BUILD

HERE = Path(__file__).resolve().parent
ON_GPU = {"BREAKEVEN_MODE": "gpu"}
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    # Shared memory alone, in a way that containers allow, and no spinning on a busy machine.
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_mpi_yield_when_idle": 1,
    "OPENBLAS_NUM_THREADS": 1,
}


def products_of(outcome):
    """Without the matrix-vector ones, by which the program checks its result."""
    return [call for call in outcome.trace if call["op"] == "dgemm"]


class TwoRanks(case.Case):
    def mpirun(self, *command, settings=None):
        launcher = [os.environ["BREAKEVEN_MPIRUN"], "--oversubscribe", "--bind-to", "none"]
        settings = {**BUILD.backend, **OPEN_MPI, "TMPDIR": self.folder, **(settings or {})}
        return self.execute([*launcher, "-np", 2, *command], settings)

    def routed(self, *program, settings=None, options=()):
        return self.mpirun(BUILD.command, "run", *options, "--", *program, settings=settings)

    def outputs(self, *words):
        """What the command prints on each rank."""
        self.mpirun("sh", "-c", '"$@" >out.$OMPI_COMM_WORLD_RANK', "sh", BUILD.command, *words)
        return [(self.folder / f"out.{rank}").read_text() for rank in (0, 1)]

    def assert_device_did_the_work(self, outcome, routines):
        self.assert_on_device(outcome, routines)
        done = {(call["rank"], call["op"]) for call in outcome.trace if call["side"] == "gpu"}
        self.assertEqual(done, {(rank, routine) for rank in (0, 1) for routine in routines})


class Hpl(TwoRanks):
    def test_its_residual_check_passes_on_the_device(self):
        shutil.copy(HERE / "hpccinf.txt", self.folder)
        outcome = self.routed(os.environ["BREAKEVEN_HPCC"], settings=ON_GPU)
        results = (self.folder / "hpccoutf.txt").read_text()
        self.assertRegex(results, r"\|\|Ax-b\|\|_oo.* PASSED")
        self.assertIn("Success=1", results)
        self.assertNotIn("FAILED", results)
        self.assert_device_did_the_work(outcome, ["dgemm", "dtrsm", "dgemv", "dtrsv"])


class Scalapack(TwoRanks):
    def scalapack(self, *words, settings=None, options=()):
        program = os.environ["BREAKEVEN_SCALAPACK_PROGRAM"]
        settings = {**ON_GPU, **(settings or {})}
        outcome = self.routed(program, *words, settings=settings, options=options)
        self.assertRegex(outcome.out, r"\A(pd.* grid=1x2 .* PASSED\n)+\Z")
        return outcome

    def test_pdgemm_runs_on_the_device_in_panels_of_the_programs_width(self):
        outcome = self.scalapack("gemm", 301, 16, 100)
        self.assert_device_did_the_work(outcome, ["dgemm", "dgemv"])
        self.assertEqual(max(call["k"] for call in products_of(outcome)), 100)
        flops = sum(call["m"] * call["n"] * call["k"] for call in products_of(outcome))
        self.assertEqual(flops, 301**3)

    def test_the_panel_option_widens_the_local_products(self):
        for options, width in (((), 32), (("--panel", 100), 100)):
            outcome = self.scalapack("gemm", 301, 16, 0, options=options)
            self.assertEqual(max(call["k"] for call in products_of(outcome)), width)
        outcome = self.scalapack("gesv", 301, 48, 0, options=("--panel", 100))
        self.assertEqual(max(call["k"] for call in products_of(outcome)), 48)

    def test_pdgesv_runs_on_the_device(self):
        outcome = self.scalapack("gesv", 301, 48, 32)
        self.assert_device_did_the_work(outcome, ["dgemm", "dtrsm", "dgemv"])

    def test_the_summary_merges_a_trace_from_each_rank(self):
        settings = {"BREAKEVEN_TRACE": "trace.%r", "BREAKEVEN_ROUTINES": "gemm"}
        self.scalapack("gemm", 64, 32, 32, settings=settings)
        summary = self.execute([BUILD.command, "summary", "--json", "trace.0", "trace.1"])
        ranks = json.loads(summary.out)["ranks"]
        self.assertEqual([(row["rank"], row["gpu_calls"]) for row in ranks], [(0, 2), (1, 2)])


class Calibration(TwoRanks):
    def test_both_ranks_end_up_with_one_measurement(self):
        reports = [json.loads(text) for text in self.outputs("report", "--json")]
        saved = json.loads(self.cached_profile.read_text())
        (device,) = saved["devices"]
        self.assertEqual(sorted(device["selections"]), ["default", "local rank 1"])
        for report in reports:
            self.assertEqual([report["host"]], saved["hosts"])
            # Each rank notes its own way to the card, perhaps after the other has reported.
            (reported,) = report["devices"]
            self.assertEqual({**reported, "selections": device["selections"]}, device)

        first, second = self.outputs("calibrate")
        self.assertEqual(first, second)
        self.assertNotEqual(json.loads(self.cached_profile.read_text()), saved)


class Spectra(TwoRanks):
    def sides(self, settings):
        """Requires equal bits and routes on both ranks, and returns the routes."""
        program = os.environ["BREAKEVEN_TEST_PYTHON"], HERE / "same_matrix.py"
        # The ranks differ in their threads, and so in the profile entries that are their own.
        threads = 'BREAKEVEN_THREADS=$((OMPI_COMM_WORLD_RANK + 1)) exec "$@"'
        outcome = self.routed("sh", "-c", threads, "sh", *program, settings=settings)
        first, second = outcome.out.split()
        self.assertEqual(first, second)
        calls = outcome.trace
        routes = [[(c["op"], c["side"]) for c in calls if c["rank"] == rank] for rank in (0, 1)]
        self.assertEqual(routes[0], routes[1])
        return routes[0]

    def test_ranks_agree_with_a_named_profile_and_without(self):
        profile = case.profile_with_slow_host()
        host, device = profile["hosts"][0], profile["devices"][0]
        for curves in (host["blas"], device["kernels"], device["calls"]):
            curves["dsyevd"] = curves["dgesdd"] = curves["dgemm"]
        self.write(self.cached_profile, json.dumps(profile))
        on_cpu = [("dsyevd", "cpu"), ("dgesdd", "cpu")]
        on_gpu = [("dsyevd", "gpu"), ("dgesdd", "gpu")]
        self.assertEqual(self.sides({}), on_cpu + on_cpu)
        self.assertEqual(self.sides({"BREAKEVEN_PROFILE": self.cached_profile}), on_cpu + on_gpu)


if __name__ == "__main__":
    case.main()
