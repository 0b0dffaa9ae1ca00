"""The `breakeven` command, and `python -m breakeven`."""

import _signal  # type: ignore[import-not-found]  # `signal` takes milliseconds to import.
import os
import sys

# While it is set, breakeven.pth turns the package on in every Python that starts.
WORKERS_VARIABLE = "BREAKEVEN_INTERNAL_PYTHON"

_USAGE = """\
usage: python -m breakeven [--summary] [--profile FILE] SCRIPT [ARGUMENT ...]
       python -m breakeven [--summary] [--profile FILE] -m MODULE [ARGUMENT ...]

Runs a Python program with its linear algebra on the faster side.
--summary prints where each routine ran, and the time saved.
--profile h200 says whether that GPU, or the one in a profile's file, would help."""


def _become_command(arguments: list[str]) -> None:
    # Python ignores these, and another program would inherit that.
    for number in (_signal.SIGPIPE, _signal.SIGXFSZ):
        _signal.signal(number, _signal.SIG_DFL)
    command = os.path.join(os.path.dirname(__file__), "bin", "breakeven")
    os.execv(command, [command, *arguments])


def _warn_if_on_python_path() -> None:
    folder = os.path.dirname(os.path.dirname(__file__))
    listed = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    if folder in map(os.path.abspath, listed):
        import site

        if folder not in (*site.getsitepackages(), site.getusersitepackages()):
            print(
                f"breakeven: Python reads no .pth file in {folder}, so only BLAS and LAPACK calls "
                "are routed; call breakeven.install() in the program for the rest",
                file=sys.stderr,
            )


def tell_summary(remark: str) -> None:
    """Has `--summary` print it, if that is watching this program."""
    if file := os.environ.get("BREAKEVEN_INTERNAL_SUMMARY"):
        import contextlib
        import json

        with contextlib.suppress(OSError), open(file, "a") as summary:
            summary.write(json.dumps({"remark": remark}) + "\n")


def turn_on_at_start() -> None:
    """For breakeven.pth, which a subinterpreter reads too, though it cannot load our module."""
    try:
        import breakeven._native
    except ImportError as error:
        if "subinterpreter" not in str(error):
            raise
    else:
        breakeven.install()


def main() -> None:
    _become_command(sys.argv[1:])


def run_program() -> None:
    """The program gets an interpreter of its own, so that it sees no trace of this one."""
    words = sys.argv[1:]
    options: list[str] = []
    program = words
    while program and (program[0] == "--summary" or program[0].partition("=")[0] == "--profile"):
        count = 2 if program[0] == "--profile" else 1
        options, program = options + program[:count], program[count:]
    if program[:1] in (["-h"], ["--help"]):
        print(_USAGE)
        sys.exit(0)
    if not program or program[0].startswith("--"):
        cause = f"there is no option {program[0]}" if program else "no program was named"
        print(f"breakeven: {cause}\n{_USAGE}", file=sys.stderr)
        sys.exit(2)
    # Python's own options come before `-m breakeven`, which may be written `-um breakeven`.
    *flags, last = sys.orig_argv[1 : -len(words)]
    joined = flags.pop() if last == __package__ else last.removesuffix(__package__)
    flags += [joined[:-1]] if joined != "-m" else []
    _warn_if_on_python_path()
    os.environ[WORKERS_VARIABLE] = "1"
    _become_command(["run", *options, "--", sys.executable, *flags, *program])
