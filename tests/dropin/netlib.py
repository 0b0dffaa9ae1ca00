"""Runs Netlib's BLAS, CBLAS and LAPACK testers with and without the drop-in.

Every section that passes without it must pass with it, and the device must have produced results
for every routed routine. geevx's section is excused where it compares bits between the sides.
The testers come from Debian's libblas-test and liblapack-test.
"""

import argparse
import os
import re
import resource
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import harness
import netlib_inputs

# Netlib's matrices include singular and badly scaled ones, which belong to the host.
NUMERICAL_REDOS = {
    "non_finite_input",
    "failed_factorization",
    "negligible_pivot",
    "non_finite_result",
    "extreme_scale",
    "near_threshold",
    "graded",
    "defective",
}


@dataclass
class Tester:
    name: str
    input: str
    routines: list
    # The value of BREAKEVEN_ROUTINES.
    routed: str
    path: str = ""


# The paths of xeigtst?, and the routed routines that each calls.
EIGENVALUE_PATHS = {
    "sep": ("syev", "syevd", "syevr", "syevx"),
    "se2": ("syev",),
    "svd": ("gesdd", "gesvd"),
    "sg": ("sygv", "sygvd", "sygvx", "sygst"),
    "ev": ("geev",),
    "vx": ("geevx",),
}


def installed(name, arguments):
    paths = [folder / name for folder in arguments.testers]
    return next((path for path in paths if path.exists()), paths[0])


def eigenvalue_testers(letter, arguments):
    for path, names in EIGENVALUE_PATHS.items():
        if arguments.full and path not in ("ev", "vx"):
            text = installed(f"{letter if path == 'sg' else ''}{path}.in", arguments).read_text()
        else:
            text = netlib_inputs.eigenvalues(letter, path)
        yield Tester(f"xeigtst{letter}", text, harness.in_type(letter, names), "lapack", path)


def testers(arguments):
    suites, full = arguments.suites, arguments.full
    for letter in arguments.types:
        solvers = harness.linear_solvers(letter)
        # LAPACK's testers make millions of level-3 calls to check their own results.
        if "lapack" in suites:
            yield Tester(f"xlintst{letter}", netlib_inputs.lapack(letter, full), solvers, "lapack")
        if "eigenvalues" in suites:
            yield from eigenvalue_testers(letter, arguments)
        # Level 2 has no method but its own.
        for level in (3,) if arguments.method else (3, 2):
            products = netlib_inputs.routed(letter, level)
            if "cblas" in suites:
                text = netlib_inputs.cblas(letter, full, level)
                yield Tester(f"x{letter}cblat{level}", text, products, "")
            if "blas" in suites:
                text = netlib_inputs.blas(letter, full, level)
                yield Tester(f"xblat{level}{letter}", text, products, "")


def run_tester(tester, arguments, settings):
    """Returns the outcome, with the summary file added to its output."""
    program = installed(tester.name, arguments)
    libraries = [*map(str, arguments.libraries), os.environ.get("LD_LIBRARY_PATH", "")]
    settings = {**settings, "LD_LIBRARY_PATH": ":".join(filter(None, libraries))}
    with tempfile.TemporaryDirectory() as folder:
        outcome = harness.run([program], folder, settings, tester.input)
        summary = Path(folder) / netlib_inputs.SUMMARY_FILE
        outcome.out += summary.read_text(errors="replace") if summary.exists() else ""
    return outcome


def passed_sections(output):
    """The lines that report a pass, without their counts of calls."""
    lines = (line for line in output.splitlines() if "passed the" in line.lower())
    return Counter(" ".join(re.sub(r"\(.*", "", line).split()) for line in lines)


def is_accounted_for(call):
    if call["redone"]:
        return call["op"] in harness.solvers(call["op"][0]) and call["redo"] in NUMERICAL_REDOS
    return call["side"] == "gpu" or call["reason"] == "trivial" or harness.lacks_kernel(call)


def differs_only_in_bits(tester, routed):
    """geevx's tests 5 to 9 want the bits of a call for condition numbers, which is the host's."""
    failures = re.findall(r"test\( ?(\d+)\)=", routed.out)
    return tester.path == "vx" and failures and all(5 <= int(test) <= 9 for test in failures)


def problems_of(tester, plain, routed):
    for label, outcome in (("without", plain), ("with", routed)):
        if outcome.code != 0 or "end of tests" not in outcome.out.lower():
            yield f"did not finish {label} breakeven (exit code {outcome.code}): {outcome.err}"
    if not passed_sections(plain.out):
        yield "passes nothing without breakeven"
    for section in passed_sections(plain.out) - passed_sections(routed.out):
        if "threshold" not in section or not differs_only_in_bits(tester, routed):
            yield f"only without breakeven: {section}"
    missing = {call["op"] for call in routed.trace if harness.lacks_kernel(call)}
    for routine in sorted(set(tester.routines) - routed.on_device() - missing):
        yield f"the device produced no result for {routine}"
    strays = [call for call in routed.trace if not is_accounted_for(call)]
    if strays:
        yield f"{len(strays)} calls left the device for no numerical reason, such as {strays[0]}"


def check(tester, arguments):
    """Prints a row for one tester, and returns its counts."""
    start = time.monotonic()
    settings = {**arguments.build.forced, "BREAKEVEN_ROUTINES": tester.routed}
    if arguments.method:
        settings.update(BREAKEVEN_METHOD=arguments.method, BREAKEVEN_SIMULATED_EMULATION=1)
    plain = run_tester(tester, arguments, {})
    routed = run_tester(tester, arguments, settings)
    problems = list(problems_of(tester, plain, routed))
    if arguments.method and all(call.get("method") != arguments.method for call in routed.trace):
        problems.append(f"no call ran by the method {arguments.method}")
    counts = Counter(
        without=passed_sections(plain.out).total(),
        passed=passed_sections(routed.out).total(),
        device=sum(call["side"] == "gpu" for call in routed.trace),
        redone=sum(call["redone"] for call in routed.trace),
        problems=len(problems),
    )
    label = f"{tester.name} {tester.path}"
    lines = [f"{row(label, counts)} ({time.monotonic() - start:.0f} s)"]
    lines += [f"  FAILED: {problem}" for problem in problems]
    if problems:
        usual = set(plain.out.splitlines())
        lines += [f"  | {line}" for line in routed.out.splitlines() if line not in usual][:30]
    print("\n".join(lines) + "\n", end="", flush=True)
    return counts


def row(name, counts):
    return (
        f"{name:<12} {counts['passed']:>4} sections passed ({counts['without']} without breakeven),"
        f" {counts['device']} calls on the device, {counts['redone']} redone on the host"
    )


def parse_arguments():
    def folder(text):
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=folder, required=True, help="breakeven's build folder")
    add("--device", choices=("simulated", "cuda"), default="simulated")
    add("--testers", type=folder, nargs="+", required=True, help="folders that hold the testers")
    add("--libraries", type=folder, nargs="+", required=True, help="folders of the reference BLAS "
        "and LAPACK; x?cblat3 starts on no other")  # fmt: skip
    suites = ("blas", "cblas", "lapack", "eigenvalues")
    add("--suites", nargs="+", choices=suites, default=suites)
    add("--types", default="zcds", help="scalar types, such as dz")
    add("--method", help="a method to force, which each tester must then reach")
    add("--jobs", type=int, default=1, help="testers to run at once")
    add("--full", action="store_true", help="denser sizes, every path, and xeigtst?'s own inputs")
    arguments = parser.parse_args()
    arguments.build = harness.Build(arguments.build, arguments.device)
    return arguments


def main():
    arguments = parse_arguments()
    arguments.build.exit_unless_device_works()
    # xeigtstz keeps tens of megabytes on its stack.
    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (most, most))
    chosen = testers(arguments)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        total = sum(pool.map(lambda tester: check(tester, arguments), chosen), Counter())
    print(row("total", total))
    return 1 if total["problems"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
