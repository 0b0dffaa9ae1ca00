"""`breakeven run --summary` and `--profile`."""

import json
import re
import shutil

import case
from case import CALLER, PROGRAMS
from command import NO_GPU, CommandCase, profile_of_another_machine

ON_GPU = {"BREAKEVEN_MODE": "gpu"}
A_TIME = r"\A[\d.]+ \w?s\Z"


def table_of(outcome):
    """For each row: the calls on the CPU, the calls on the GPU, and the saving."""
    rows = (re.split(" {2,}", line) for line in outcome.err.splitlines()[1:])
    return {row[0]: (int(row[1]), int(row[3]), row[5]) for row in rows if len(row) == 6}


def counts_of(outcome):
    return {name: row[:2] for name, row in table_of(outcome).items()}


class Summary(CommandCase):
    def summary(self, *program, **keywords):
        return self.breakeven("run", "--summary", "--", *program, **keywords)

    def test_it_counts_each_routine_and_leaves_stdout_to_the_program(self):
        outcome = self.summary(CALLER, 50, "dgemm", "dgesv", "dgemm", settings=ON_GPU)
        self.assertRegex(outcome.err, "routine +CPU calls +CPU time +GPU calls +GPU time +saved")
        self.assertEqual(counts_of(outcome), {"dgemm": (0, 2), "dgesv": (0, 1), "total": (0, 3)})
        self.assertIn("has not been calibrated", outcome.err)
        self.assertRegex(outcome.out, r"\A(\w+ \d+\n){3}\Z")

    def test_it_adds_up_processes_and_both_sides_and_estimates_the_saving(self):
        self.write(self.cached_profile, json.dumps(case.profile_with_slow_host()))
        script = '"$0" 200 dgemm; "$0" 2' + " dgemm" * 500
        outcome = self.summary("sh", "-c", script, CALLER)
        self.assertEqual(counts_of(outcome), {"dgemm": (500, 1), "total": (500, 1)})
        self.assertRegex(table_of(outcome)["dgemm"][2].lstrip("-"), A_TIME)

    def test_it_counts_calls_that_were_redone(self):
        outcome = self.summary(PROGRAMS / "numbers", "singular", settings=ON_GPU)
        self.assertEqual(counts_of(outcome)["total"], (6, 1))
        self.assertIn("6 calls were redone", outcome.err)

    def test_it_counts_a_routine_that_is_turned_off(self):
        settings = {**ON_GPU, "BREAKEVEN_ROUTINES": "-dsyrk"}
        outcome = self.summary(CALLER, 50, "dsyrk", "dsyrk", settings=settings)
        self.assertEqual(counts_of(outcome), {"dsyrk": (2, 0), "total": (2, 0)})

    def test_it_says_why_calls_stayed_on_the_cpu(self):
        self.assertIn("no GPU was in use", self.summary(CALLER, 300, "dgesv", settings=NO_GPU).err)
        unpriced = self.summary(CALLER, 300, "dgesv", settings=case.NO_ESTIMATES)
        self.assertIn("breakeven calibrate -- PROGRAM", unpriced.err)

    def test_if_nothing_was_intercepted_it_names_the_remedies(self):
        outcome = self.summary("true")
        for remedy in ("-DEIGEN_USE_BLAS", "-fexternal-blas", "shared BLAS"):
            self.assertIn(remedy, outcome.err)

    def test_the_advice_fits_the_libraries_that_the_program_has(self):
        for name, advice in (
            ("libjulia.so.1", "libblastrampoline"),
            ("libR.so", "LINPACK"),
            ("libmkl_rt.so.2", "LAPACKE"),
            ("libopenblas.so.0", "has a shared BLAS"),
        ):
            shutil.copy(PROGRAMS / "libmock_slow_copy.so", self.folder / name)
            outcome = self.summary("true", settings={"LD_PRELOAD": self.folder / name})
            self.assertIn(advice, outcome.err)
            self.assertNotIn("must call a shared BLAS", outcome.err)

    def test_it_sets_the_calls_against_the_whole_run(self):
        err = self.summary(CALLER, 200, "dgemm", settings=ON_GPU).err
        for label in ("Wall time", "In routed calls", "Waiting for the GPU to start"):
            self.assertRegex(err, label + r" +[\d.]+ \w?s")
        self.assertRegex(err, "Waiting for calibration +-\nNet saving")

    def test_panel_takes_only_a_width(self):
        preloaded = self.breakeven("run", "--panel", "512", "printenv", "LD_PRELOAD").out
        self.assertIn("breakeven/panel.so", preloaded)
        for width in ("0", "-4", "4k", "1.5", "", "99999999999", "--summary"):
            self.assert_refused(["run", "--panel", width, "echo", "ran"], "--panel must be", 2)

    def test_start_takes_only_its_two_values(self):
        outcome = self.breakeven("run", "--start", "auto", "printenv", "BREAKEVEN_START")
        self.assertEqual(outcome.out, "auto\n")
        for value in ("soon", "late"):
            self.assert_refused(["run", "--start", value, "echo", "ran"], "auto or now", 2)

    def test_the_profile_that_is_shipped_is_known_by_name_and_routes_nothing(self):
        outcome = self.breakeven("run", "--profile", "H200", CALLER, 700, "dgemm")
        self.assertEqual(counts_of(outcome)["total"], (1, 0))
        self.assertRegex(table_of(outcome)["dgemm"][2], A_TIME)
        self.assertIn("NVIDIA H200", outcome.err)

    def test_it_leaves_no_file_behind(self):
        (temporary := self.folder / "temporary").mkdir()
        self.summary(CALLER, 50, "dgemm", settings={"TMPDIR": temporary})
        self.assertEqual(list(temporary.iterdir()), [])
        self.assertEqual({file.name for file in self.folder.iterdir()}, {"temporary", "breakeven"})

    def test_another_machines_profile_estimates_what_its_gpu_would_save(self):
        self.write("other.json", profile_of_another_machine())
        for option in (["--profile", "other.json"], ["--profile=other.json"]):
            outcome = self.breakeven("run", *option, CALLER, 300, "dgemm", "dtrsm", settings=NO_GPU)
            self.assertEqual(counts_of(outcome)["total"], (2, 0))
            self.assertRegex(table_of(outcome)["dgemm"][2], A_TIME)
            self.assertEqual(table_of(outcome)["dtrsm"][2], "-*")
            for text in ("would save", "Distant GPU", "* Not in that profile"):
                self.assertIn(text, outcome.err)

    def test_a_profile_ends_with_whether_its_gpu_would_help(self):
        def verdict(*program, profile="h200"):
            outcome = self.breakeven("run", "--profile", profile, "--", *program, settings=NO_GPU)
            return outcome.err.splitlines()[-1]

        self.assertRegex(verdict(CALLER, 300, "dgemm"), r"\ANo, NVIDIA H200 would not help: it")
        self.assertRegex(verdict("true"), "link a shared BLAS")
        # The summary's file stands for a long run.
        call = {"version": 1, "op": "dgemm", "side": "cpu", "reason": "no_device", "seconds": 90}
        line = json.dumps({**call, "m": 20000, "n": 20000, "k": 20000})
        said = verdict("sh", "-c", 'echo "$0" >>"$BREAKEVEN_INTERNAL_SUMMARY"', line)
        self.assertRegex(said, r"\AYes, NVIDIA H200 would help: about \d\d\.\d times as fast")
        line = json.dumps({**call, "op": "dsqrtm", "n": 9000})
        root = ("sh", "-c", 'echo "$0" >>"$BREAKEVEN_INTERNAL_SUMMARY"', line)
        self.assertRegex(verdict(*root), r"\AYes, NVIDIA H200 would help")
        self.write("other.json", profile_of_another_machine())
        self.assertRegex(verdict(*root, profile="other.json"), r"\AIt is not known whether")

    def test_a_summary_that_cannot_be_written_names_that_cause(self):
        command = [case.BUILD.command, "run", "--summary", "--", CALLER, 50, "dgemm"]
        outcome = self.execute(["sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *command], NO_GPU)
        self.assertRegex(outcome.err, "calls are missing from the summary: cannot write .*too large")
        self.assertNotIn("was intercepted", outcome.err)

    def test_a_profile_that_is_of_no_use_is_refused_before_the_program_runs(self):
        self.write("cpu.json", json.dumps({**case.profile_with_slow_host(), "devices": []}))
        for name, code in (("missing.json", 1), ("cpu.json", 2)):
            self.assert_refused(["run", "--profile", name, "--", "echo", "ran"], name, code)


if __name__ == "__main__":
    case.main()
