"""When a server starts and ends, who shares it, and what happens where none can be had."""

import os
import signal
import socket
import stat
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import case
import harness
from case import BUILD, CALLER, FORCED, PROGRAMS, ROUTINES

NEIGHBOUR = PROGRAMS / "neighbour"
NOBODY = 65534
as_root = unittest.skipUnless(os.geteuid() == 0, "only root can play another user")


class Servers(case.Case):
    def call(self, **settings):
        return self.execute([CALLER, 50, *ROUTINES], {**FORCED, **settings})

    def summary(self, *program, **settings):
        command = [BUILD.command, "run", "--summary", "--", *(program or (CALLER, 50, "dgemm"))]
        return self.execute(command, {**FORCED, "LD_PRELOAD": None, **settings})

    def begin(self, command, settings):
        """A program that runs until it is ended."""
        environment = harness.environment(self.folder, settings)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        program = subprocess.Popen(list(map(str, command)), env=environment, text=True, **pipes)
        self.addCleanup(program.communicate)
        self.addCleanup(program.kill)
        return program

    def socket_file(self):
        """Where a server for FORCED listens. None is left running."""
        self.call()
        (file,) = (self.folder / "breakeven").iterdir()
        self.stop_servers()
        return file


class OnAnyDevice(Servers):
    def test_programs_share_a_server_that_outlives_them_and_holds_none_of_their_pipes(self):
        settings = {"BREAKEVEN_IDLE_SECONDS": "600"}
        self.assert_calls(self.call(**settings), ROUTINES, "gpu")
        (server,) = self.servers()
        self.assertIn(f"GPU server: process {server}\n", self.summary(**settings).err)
        self.assertEqual(os.getsid(server), server)
        self.assertEqual(Path(f"/proc/{server}/cwd").readlink(), Path("/"))
        self.assertEqual({Path(f"/proc/{server}/fd/{n}").readlink().name for n in range(3)}, {"null"})

    def test_it_ends_after_its_idle_time_and_at_once_in_a_schedulers_job(self):
        for settings in ({"BREAKEVEN_IDLE_SECONDS": "0.2"}, {"BREAKEVEN_IDLE_SECONDS": "600", "SLURM_JOB_ID": "7"}):
            self.assert_calls(self.call(**settings), ROUTINES, "gpu")
            self.assertEqual(self.await_servers(0), [])
            self.assertEqual(list((self.folder / "breakeven").iterdir()), [])

    def test_it_stays_for_as_long_as_a_client_does(self):
        program = self.begin([NEIGHBOUR, "wait"], {**FORCED, "BREAKEVEN_IDLE_SECONDS": "0"})
        program.stdout.readline()
        first = self.servers()
        self.call(BREAKEVEN_IDLE_SECONDS="0")
        self.assertEqual(self.servers(), first)
        program.communicate("")
        self.assertEqual(self.await_servers(0), [])

    def test_a_child_that_has_made_no_call_does_not_keep_it_for_its_dead_parent(self):
        program = self.begin([NEIGHBOUR, "orphan"], {**FORCED, "BREAKEVEN_IDLE_SECONDS": "0"})
        self.assertEqual(program.wait(), 0)
        self.assertEqual(self.await_servers(0), [])

    def test_a_launch_starts_one_before_any_call_and_keeps_it(self):
        settings = {**BUILD.backend, "BREAKEVEN_IDLE_SECONDS": "0"}
        self.begin([BUILD.command, "run", "cat"], settings)
        self.assertEqual(len(self.await_servers(1)), 1)
        self.await_status("in use")

    def test_serve_keeps_one_warm_replaces_it_and_ends_when_it_is_stopped(self):
        serving = self.begin([BUILD.command, "serve"], BUILD.backend)
        for _ in range(2):
            server = int(serving.stdout.readline().split()[1])
            self.assertIn(f"process {server}\n", self.summary(BREAKEVEN_IDLE_SECONDS="0").err)
            self.assertRegex(self.await_status("1 client;"), rf"\AProcess {server}: [^(]*\Z")
            os.kill(server, signal.SIGKILL)
        server = int(serving.stdout.readline().split()[1])
        self.assertIn(str(server), self.execute([BUILD.command, "serve", "--stop"]).out)
        self.assertEqual(serving.wait(), 0)
        self.assertIn("No server", self.execute([BUILD.command, "serve", "--status"], code=1).out)

    def test_an_interrupted_serve_takes_its_server_with_it(self):
        serving = self.begin([BUILD.command, "serve"], {**BUILD.backend, "BREAKEVEN_IDLE_SECONDS": "600"})
        serving.stdout.readline()
        serving.terminate()
        self.assertEqual(self.await_servers(0), [])

    def test_sixty_four_programs_that_start_at_once_share_one(self):
        settings = {"BREAKEVEN_PINNED_MEMORY": "1M", "OPENBLAS_NUM_THREADS": 1}
        with ThreadPoolExecutor(64) as pool:
            outcomes = list(pool.map(lambda _: self.call(**settings), range(64)))
        for outcome in outcomes:
            self.assert_calls(outcome, ROUTINES, "gpu")
        self.assertEqual(len(self.await_servers(1)), 1)

    def await_status(self, words):
        deadline = time.monotonic() + 60
        command = [BUILD.command, "serve", "--status"]
        while words not in (status := self.execute(command, BUILD.backend).out):
            self.assertLess(time.monotonic(), deadline, status)
            time.sleep(0.02)
        return status


class Troubles(Servers):
    def assert_on_cpu_because(self, cause, *program, in_report=True, **settings):
        outcome = self.summary(*program, **settings)
        self.assert_calls(outcome, ["dgemm"], "cpu")
        self.assertRegex(outcome.err, f"GPU server: not used: .*{cause}")
        if in_report:
            settings = {**BUILD.backend, "BREAKEVEN_CALIBRATE": "never", **settings}
            report = self.execute([BUILD.command, "report"], settings).out
            self.assertRegex(report, f"Server +none can be used: .*{cause}")

    def listen(self, file):
        listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.addCleanup(listener.close)
        listener.bind(str(file))
        return listener

    def test_a_stale_socket_or_any_other_file_is_replaced(self):
        file = self.socket_file()
        self.listen(file).close()
        self.assert_calls(self.call(), ROUTINES, "gpu")
        self.stop_servers()
        file.write_text("not a socket")
        self.assert_calls(self.call(), ROUTINES, "gpu")

    def test_one_that_was_stopped_while_idle_is_replaced(self):
        self.call()
        (first,) = self.servers()
        os.kill(first, signal.SIGSTOP)
        self.assert_calls(self.call(), ROUTINES, "gpu")
        self.assertNotIn(first, self.servers())

    def test_a_launch_on_a_machine_with_no_idle_core_still_reaches_the_device(self):
        for _ in range(2 * len(os.sched_getaffinity(0))):
            self.begin(["sh", "-c", "while :; do :; done"], {})
        self.assert_calls(self.summary(), ["dgemm"], "gpu")

    def test_another_build_has_a_server_of_its_own(self):
        self.call()
        copy = self.folder / "simulated.so"
        copy.write_bytes(Path(BUILD.backend["BREAKEVEN_BACKEND"]).read_bytes())
        self.assert_calls(self.call(BREAKEVEN_BACKEND=copy), ROUTINES, "gpu")
        self.assertEqual(len(self.servers()), 2)

    def test_one_programs_limits_are_not_imposed_on_the_next(self):
        limited = ["sh", "-c", 'ulimit -f 100; exec nice "$0" run cat', BUILD.command]
        self.begin(limited, BUILD.backend)
        self.await_servers(1)
        self.assert_calls(self.call(), ROUTINES, "gpu")

    def test_each_card_is_tried_in_turn(self):
        settings = {"BREAKEVEN_SIMULATED_DEVICES": 2, "BREAKEVEN_DEVICE_MEMORY": "1K"}
        self.assert_on_cpu_because("BREAKEVEN_DEVICE_MEMORY", in_report=False, **settings)

    def test_only_a_program_that_may_want_its_exclusive_card_ends_it(self):
        settings = {**FORCED, "BREAKEVEN_SIMULATED_EXCLUSIVE": 1, "CUDA_VISIBLE_DEVICES": "0"}
        self.begin([NEIGHBOUR, "wait"], settings).stdout.readline()
        for visible, count in (("1,2", 1), ("2,0", 0)):
            preload = f"{BUILD.dropin} {PROGRAMS / 'libmock_driver.so'}"
            self.execute(["true"], {"LD_PRELOAD": preload, "CUDA_VISIBLE_DEVICES": visible})
            self.assertEqual(len(self.servers()), count)

    def test_a_folder_that_cannot_be_made_or_written(self):
        self.write("breakeven", "a file where the folder should be")
        self.assert_on_cpu_because("Not a directory")
        (self.folder / "breakeven").unlink()
        file = self.socket_file()
        (file / "in the way").mkdir(parents=True)
        self.assert_on_cpu_because("cannot make its socket")

    def test_trouble_with_the_server_is_not_saved_as_a_verdict_on_the_card(self):
        self.write("breakeven", "")
        self.call()
        self.assertFalse(self.cached_profile.exists())

    def test_a_sandbox_that_forbids_new_processes(self):
        settings = {**FORCED, "BREAKEVEN_INTERNAL_SUMMARY": self.write("summary", "")}
        self.assert_calls(self.execute([NEIGHBOUR, "sandbox"], settings), ["dgemm"], "cpu")
        self.assertIn("cannot be started: Operation not permitted", (self.folder / "summary").read_text())

    def test_a_full_card(self):
        self.assert_on_cpu_because("memory is full", in_report=False, BREAKEVEN_SIMULATED_FREE_BYTES=0)

    def test_with_no_driver_or_in_cpu_mode_nothing_is_started(self):
        self.execute([BUILD.command, "run", "true"], {**BUILD.backend, "BREAKEVEN_MODE": "cpu"})
        self.execute([BUILD.command, "run", "true"], {"CUDA_VISIBLE_DEVICES": ""})
        if "no NVIDIA driver" in self.summary(BREAKEVEN_BACKEND=None, CUDA_VISIBLE_DEVICES="").err:
            self.summary(BREAKEVEN_BACKEND=None)
        self.assertFalse((self.folder / "breakeven").exists())

    def test_a_launch_leaves_several_cards_or_an_exclusive_one_without_a_context(self):
        for settings in ({"BREAKEVEN_SIMULATED_DEVICES": 2}, {"BREAKEVEN_SIMULATED_EXCLUSIVE": 1}):
            settings = {**BUILD.backend, **settings}
            script = '"$0" serve --status >/dev/null; sleep 0.5; exec "$0" serve --status'
            self.execute([BUILD.command, "run", "true"], settings)
            self.await_servers(1)
            status = self.execute(["sh", "-c", script, BUILD.command], settings).out
            self.assertIn("no card has started", status)
            self.stop_servers()

    def test_an_exclusive_card_is_given_up_with_the_last_client(self):
        outcome = self.call(BREAKEVEN_SIMULATED_EXCLUSIVE=1, BREAKEVEN_IDLE_SECONDS=600)
        self.assert_calls(outcome, ROUTINES, "gpu")
        self.assertEqual(self.await_servers(0), [])

    def test_a_folder_that_others_may_enter_is_not_used(self):
        self.call()
        folder = self.folder / "breakeven"
        self.assertEqual(stat.S_IMODE(folder.stat().st_mode), 0o700)
        folder.chmod(0o755)
        self.assert_on_cpu_because("another user")
        folder.chmod(0o700)

    @as_root
    def test_a_folder_that_another_user_has_made_is_not_used(self):
        (self.folder / "breakeven").mkdir(0o700)
        os.chown(self.folder / "breakeven", NOBODY, NOBODY)
        self.assert_on_cpu_because("another user")

    @as_root
    def test_another_user_cannot_stand_in_for_a_server(self):
        file = self.socket_file()
        listener = self.listen(file)
        os.seteuid(NOBODY)
        try:
            listener.listen()
        finally:
            os.seteuid(0)
        self.assert_on_cpu_because("another user's process")
        file.unlink()

    @as_root
    def test_another_user_who_reaches_the_socket_gets_no_answer(self):
        self.call()
        (file,) = (self.folder / "breakeven").iterdir()
        for path in (self.folder, file.parent, file):
            path.chmod(0o777)
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as visitor:
            os.seteuid(NOBODY)
            try:
                visitor.connect(str(file))
            finally:
                os.seteuid(0)
            self.assertEqual(visitor.recv(4096), b"")
        file.parent.chmod(0o700)


if __name__ == "__main__":
    case.main()
