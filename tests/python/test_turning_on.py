"""Each way to turn the package on, in a Python of its own."""

import importlib.util
import os
import re
import subprocess

import breakeven
import pytest
from running import WORKS_ROUTINES

needs_ipython = pytest.mark.skipif(not importlib.util.find_spec("IPython"), reason="no IPython")


@pytest.mark.parametrize("before", ["", "import numpy", "work()"])
def test_install_may_come_before_or_after_the_imports(python, before):
    python(python.script(f"import breakeven\n{before}\nbreakeven.install()\nwork()"))
    assert python.on_device() == WORKS_ROUTINES


def test_the_command_says_so_if_its_folder_is_only_on_the_path(python):
    program = python.script("work()")
    assert python("-m", "breakeven", program).stderr == ""
    (python.folder / "lib").mkdir()
    (python.folder / "lib/breakeven").symlink_to(os.path.dirname(breakeven.__file__))
    outcome = python("-m", "breakeven", program, PYTHONPATH=str(python.folder / "lib"))
    assert "call breakeven.install()" in outcome.stderr and python.on_device()


def test_importing_alone_changes_nothing(python):
    python(python.script("import breakeven, sys\nassert 'numpy' not in sys.modules\nwork()"))
    assert python.on_device() == []


def test_every_public_name_is_found_and_no_other():
    assert all(callable(getattr(breakeven, name)) for name in breakeven.__all__)
    assert breakeven.__version__[0].isdigit() and not hasattr(breakeven, "os")


def test_uninstall_gives_the_original_bits_back_until_the_next_install(python):
    program = """
        import breakeven
        plain = work()
        breakeven.install()
        breakeven.install()
        work()
        breakeven.uninstall()
        assert work() == plain
        breakeven.install()
        with breakeven.mode(" CPU"):
            assert work() == plain
        work()
    """
    python(python.script(program))
    assert python.on_device() == 2 * WORKS_ROUTINES


def test_a_function_that_was_imported_by_name_is_taken_over(python):
    program = """
        import breakeven, numpy
        from scipy.linalg import solve
        breakeven.install()
        solve(numpy.eye(9) + numpy.arange(1, 10), numpy.ones(9))
    """
    python(python.script(program))
    assert python.on_device() == [("dgesv", 9)]


def test_with_no_gpu_no_bit_changes(python):
    program = python.script("print(work())")
    routed = python("-m", "breakeven", program, BREAKEVEN_DEVICES="none")
    assert (routed.stdout, routed.stderr) == (python(program).stdout, "")


def test_a_script_or_module_runs_as_it_does_alone(python):
    python.script(
        "import sys\nwork()\nprint(__name__, sys.argv[1:], sys.flags.optimize)\nsys.exit(3)"
    )
    for start in (["-O", "-m", "breakeven"], ["-Om", "breakeven"], ["-Ombreakeven"]):
        for program in (["program.py"], ["-m", "program"]):
            outcome = python(*start, *program, "--summary", "a b", code=3)
            assert (outcome.stdout, outcome.stderr) == ("__main__ ['--summary', 'a b'] 1\n", "")
            assert python.on_device() == WORKS_ROUTINES


def test_summary_prints_each_routine(python):
    assert "dtrmm" in python("-m", "breakeven", "--summary", python.script("work()")).stderr
    for option in (["--profile", "h200"], ["--summary", "--profile=h200"]):
        said = python("-m", "breakeven", *option, "program.py", BREAKEVEN_MODE="cpu").stderr
        assert said.splitlines()[-1].startswith("No, NVIDIA H200 would not help")


def test_summary_lists_as_not_routed_only_what_no_routed_call_holds(python):
    program = python.script(
        "import numpy as np, scipy.linalg as sl\n"
        "a = np.random.default_rng(1).random((300, 300)) + 300 * np.eye(300)\n"
        "sl.solve_sylvester(a, a, a); sl.eigvals(a, a.T)"
    )
    said = python("-m", "breakeven", "--summary", program, BREAKEVEN_MODE="cpu").stderr
    routed, unrouted = said.split("Seen, but not routed:")
    assert "dsylvester" in routed and re.findall(r"(?m)^  (\w+)", unrouted) == ["dggev"]


@pytest.mark.parametrize(("words", "cause"), [([], "no program"), (["--sumary", "x"], "--sumary")])
def test_a_bad_command_names_its_cause(python, words, cause):
    assert cause in python("-m", "breakeven", *words, code=2).stderr


@pytest.mark.parametrize(
    "pool",
    [
        *(
            f"get_context('{way}').Pool(1).map(work, [0])"
            for way in ("fork", "spawn", "forkserver")
        ),
        "joblib.Parallel(2)([joblib.delayed(work)()])",
    ],
)
def test_workers_are_covered(python, pool):
    program = f"""
        if __name__ == "__main__":
            import breakeven, joblib
            from multiprocessing import get_context
            breakeven.install()
            {pool}
    """
    python(python.script(program))
    assert python.on_device() == WORKS_ROUTINES


def test_a_daemon_thread_may_be_in_a_call_when_python_exits(python):
    program = """
        import itertools, threading
        work()
        threading.Thread(target=lambda: all(map(work, itertools.count())), daemon=True).start()
        work()
    """
    assert python("-m", "breakeven", python.script(program)).stderr == ""


@needs_ipython
def test_the_extension_accounts_for_a_cell(python):
    program = """
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell(user_ns={"work": work}, ipython_dir=".")
        assert shell.run_cell("%load_ext breakeven\\nimport numpy as np\\nbefore = work()").success
        assert shell.run_cell("%%breakeven\\nq, r = np.linalg.qr(np.eye(5))").success
    """
    lines = python(python.script(program)).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["Routine", "dqr", "The"]


@needs_ipython
def test_the_example_notebook_runs(python):
    program = """
        import json, os
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell(ipython_dir=".")
        for cell in json.load(open(os.environ["TEST_NOTEBOOK"]))["cells"]:
            assert cell["cell_type"] != "code" or shell.run_cell("".join(cell["source"])).success
    """
    python(python.script(program))
    assert ("dposv", 9) in python.on_device()


def test_the_report_is_of_numpys_blas_and_the_summary_says_why(python):
    program = """
        import breakeven
        breakeven.install()
        work()
        print(breakeven.report(), breakeven.summary())
        assert breakeven.report().data["libraries"]
    """
    text = python(python.script(program), BREAKEVEN_DEVICES="none").stdout
    assert "OpenBLAS" in text and "On the CPU: no_device" in text


def test_a_missing_cuda_library_means_the_cpu_and_the_report_says_what_to_install(python):
    link = ["cc", "-shared", "-xc", "/dev/null", "-xnone", "-Wl,--no-as-needed", "-o"]
    subprocess.run([*link, "gone.so", "-Wl,-soname,libcublas.so.0"], cwd=python.folder, check=True)
    subprocess.run([*link, "back_end.so", "gone.so"], cwd=python.folder, check=True)
    back_end = str(python.folder / "back_end.so")
    program = "import breakeven\nbreakeven.install()\nprint(breakeven.report())\nwork()"
    text = python(python.script(program), BREAKEVEN_BACKEND=back_end).stdout
    assert "libcublas.so.0" in text and "pip install 'breakeven[cu1" in text
    assert python.on_device() == []


def test_an_unknown_mode_is_refused():
    with pytest.raises(ValueError, match="'fast', not 'auto'"), breakeven.mode("fast"):
        pass


def test_install_starts_a_server_before_any_call(python, tmp_path):
    program = python.script("""
        import os, pathlib, time
        import breakeven

        breakeven.install()
        while not any(pathlib.Path(os.environ["XDG_RUNTIME_DIR"]).glob("breakeven/*")):
            time.sleep(0.01)
    """)
    python(program, XDG_RUNTIME_DIR=str(tmp_path), BREAKEVEN_IDLE_SECONDS="0")
