"""`breakeven run` is transparent, whether it becomes the program or, with --summary, its parent."""

import os
import shutil
import signal
import subprocess
import sys

import case
import harness
from case import BUILD, CALLER, PROGRAMS, ROUTINES
from command import CommandCase

ON_GPU = {**BUILD.backend, "BREAKEVEN_MODE": "gpu"}


class Run(CommandCase):
    options = ()
    preloads = (BUILD.dropin,)

    def launch(self, *program, **keywords):
        return self.breakeven("run", *self.options, "--", *program, **keywords)

    def test_the_programs_calls_are_routed_and_so_are_its_childrens(self):
        program = ["sh", "-c", '"$@"; "$@"', "sh", CALLER, 50, *ROUTINES]
        outcome = self.execute([BUILD.command, "run", *self.options, "--", *program], ON_GPU)
        self.assert_calls(outcome, ROUTINES * 2, "gpu")

    def test_arguments_arrive_as_they_are(self):
        words = ["two words", "", "--summary", "--help", "--", "-x", "'$HOME'", "[a,b]", "run"]
        expected = "".join(f"<{word}>" for word in words)
        self.assertEqual(self.launch("printf", "<%s>", *words).out, expected)
        self.assertEqual(
            self.breakeven("run", *self.options, "printf", "<%s>", *words).out, expected
        )

    def test_the_program_has_the_standard_streams(self):
        outcome = self.launch("sh", "-c", "cat; echo warning >&2", stdin="input")
        self.assertEqual(outcome.out, "input")
        self.assertEqual(outcome.err[: 8 if self.options else None], "warning\n")

    def test_the_exit_code_is_the_programs(self):
        for code in (0, 1, 42, 255):
            self.launch("sh", "-c", f"exit {code}", code=code)

    def test_death_by_a_signal_is_passed_on(self):
        for number in (signal.SIGTERM, signal.SIGKILL):
            self.launch("sh", "-c", f"kill -{number.value} $$", code=-number)

    def test_signals_reach_the_program(self):
        for name in ("TERM", "USR1"):
            script = f"trap 'exit 42' {name}; echo ready; for i in $(seq 600); do sleep 0.1; done"
            with subprocess.Popen(
                [BUILD.command, "run", *self.options, "--", "sh", "-c", script],
                env=harness.environment(self.folder, {}),
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            ) as process:
                process.stdout.readline()
                process.send_signal(signal.Signals[f"SIG{name}"])
                self.assertEqual(process.wait(), 42)

    def test_one_signal_to_the_group_or_to_us_arrives_once(self):
        script = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("ready", flush=True)
signal.sigwait([signal.SIGINT])
print("once" if signal.sigtimedwait([signal.SIGINT], 0.5) is None else "twice")
"""
        for send in (os.killpg, os.kill):
            with subprocess.Popen(
                [BUILD.command, "run", *self.options, "--", sys.executable, "-c", script],
                env=harness.environment(self.folder, {}),
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            ) as process:
                process.stdout.readline()
                send(process.pid, signal.SIGINT)
                self.assertEqual((process.stdout.read(), process.wait()), (b"once\n", 0))

    def test_an_existing_preload_is_kept_behind_the_drop_in(self):
        existing = str(PROGRAMS / "libmock_suffixed.so")
        outcome = self.launch("printenv", "LD_PRELOAD", settings={"LD_PRELOAD": existing})
        *ours, last = outcome.out.strip().split(":")
        for loaded, expected in zip(ours, self.preloads, strict=True):
            self.assertTrue(os.path.samefile(loaded, expected))
        self.assertEqual(last, existing)

    def copy_of_the_command(self, prefix):
        """With the libraries, but not their modules."""
        for part in ("bin", "lib"):
            (prefix / part).mkdir(parents=True)
        for library in BUILD.dropin.parent.glob("libbreakeven*.so*"):
            shutil.copy(library, prefix / "lib", follow_symlinks=False)
        return [shutil.copy(BUILD.command, prefix / "bin"), "run", *self.options, "--"]

    def test_it_works_from_a_folder_with_a_space_in_its_name(self):
        prefix = self.folder / "my tools"
        command = [*self.copy_of_the_command(prefix), CALLER, 50, "dgemm"]
        shutil.copytree(BUILD.dropin.parent / "breakeven", prefix / "lib/breakeven")
        self.assert_calls(self.execute(command, ON_GPU), ["dgemm"], "gpu")

    def test_a_core_that_cannot_be_loaded_harms_nothing_and_a_summary_says_why(self):
        command = [*self.copy_of_the_command(self.folder / "broken"), CALLER, 50, "dgemm"]
        outcome = self.execute(command, ON_GPU)
        self.assertEqual(outcome.out, self.execute([CALLER, 50, "dgemm"]).out)
        expected = r"\A.*core could not be loaded: .*No such file.*\n\Z" if self.options else r"\A\Z"
        self.assertRegex(outcome.err, expected)

    def test_a_program_that_cannot_be_run_fails_as_in_a_shell(self):
        self.write("data.txt", "")
        for program, code in (("no-such-program", 127), ("./data.txt", 126)):
            self.assert_refused(["run", *self.options, "--", program], program, code)

    def test_no_program_is_a_misuse(self):
        for dashes in ([], ["--"]):
            self.assert_refused(["run", *self.options, *dashes], "needs a program", 2)

    def test_a_bad_setting_does_not_stop_the_program(self):
        outcome = self.launch(CALLER, 50, "dgemm", settings={"BREAKEVEN_MODE": "fast"})
        self.assertEqual(outcome.err.count("BREAKEVEN_MODE=fast"), 1)


class RunWithSummary(Run):
    options = ("--summary",)
    preloads = (BUILD.dropin, BUILD.folder / "lib/breakeven/watch.so")


if __name__ == "__main__":
    case.main()
